// The entry point: makes each section interactive, and synchronizes the menus with the URL fragment.

const PROVISIONAL_NOTE = " Provisional results (*) are unofficial counts, and may change.";

// The menus, finding, charts and table of one section that has rows. `payload` is built in page.py.
class Figure {
  isChanged = false; // whether its selection belongs in the URL fragment
  selectedRows = [];
  vegaViews = [];

  constructor(section, payload) {
    this.section = section;
    this.id = section.id;
    this.findings = payload.findings;
    this.chartSpecs = payload.charts;
    this.columns = payload.columns;
    this.searchFields = payload.search_fields;
    this.rows = payload.rows.map((values) => {
      return Object.fromEntries(payload.fields.map((field, index) => [field, values[index]]));
    });
    this.menus = [...section.querySelectorAll("select")];
    this.searchBox = section.querySelector("input");
    this.chartContainers = [...section.querySelectorAll(".chart")];
    this.tableContainer = section.querySelector(".table");

    for (const container of this.chartContainers) addTooltipListeners(container, this.columns);
    this.applySelection({});
    this.addResizeListener();
  }

  get selection() {
    return Object.fromEntries(this.menus.filter((menu) => menu.value).map((menu) => [menu.name, menu.value]));
  }

  get fileNameParts() {
    return [this.id, ...Object.values(this.selection)];
  }

  applySelection(requestedSelection) {
    const query = this.searchBox?.value ?? "";
    const matchingRows = searchRows(this.rows, this.searchFields, query);
    const rows = applyMenus(this.menus, matchingRows, requestedSelection);
    this.selectedRows = addDisplayFields(rows.flatMap(unnestPoints), this.columns);

    const viewKey = Object.values(this.selection).join("/");
    this.renderFinding(rows.length ? this.findings[viewKey] : [`Nothing here matches “${query.trim()}”.`]);
    const hasCharts = this.chartContainers.length > 0;
    const hasProvisionalMarks = hasCharts && this.selectedRows.some((row) => row.is_provisional);
    this.section.querySelector(".provisional-note").textContent = hasProvisionalMarks ? PROVISIONAL_NOTE : "";
    this.section.querySelector("h3 a").href = buildFragment(this.id, [this]);
    this.section.querySelector("output").value = "";
    this.updateTable();
    if (hasCharts) scheduleRender(this);
  }

  // A link may be older than the data, so warn if it requests a value that no longer exists.
  applyLinkSelection(requestedSelection) {
    if (this.searchBox) this.searchBox.value = "";
    this.isChanged = true;
    this.applySelection(requestedSelection);
    const missingValues = this.menus
      .filter(({ name, value }) => Object.hasOwn(requestedSelection, name) && requestedSelection[name] !== value)
      .map(({ name }) => requestedSelection[name]);
    if (!missingValues.length) return;
    const warning = `The link asks for ${missingValues.join(", ")}, which this report does not have.`;
    this.section.querySelector("output").value = warning;
  }

  renderFinding([headline, ...details]) {
    this.section.querySelector(".finding").textContent = headline;
    this.section.querySelector(".details").replaceChildren(...details.map((text) => createElement("p", {}, text)));
  }

  async renderCharts() {
    if (tooltipAnchor && this.section.contains(tooltipAnchor.mark)) hideTooltip();
    for (const vegaView of this.vegaViews) vegaView.finalize();
    for (const container of this.chartContainers) container.firstElementChild.replaceChildren();
    const specs = this.selectedRows.length ? this.chartSpecs : [];
    const renders = specs.map((spec, index) => renderChart(this.chartContainers[index], spec, this.selectedRows));
    const results = await Promise.all(renders);
    this.vegaViews = results.map(({ view }) => view);
  }

  addResizeListener() {
    const getWidth = () => this.chartContainers[0]?.clientWidth;
    let renderedWidth = getWidth();
    addEventListener("resize", () => {
      if (getWidth() !== renderedWidth) scheduleRender(this);
      renderedWidth = getWidth();
    });
  }

  updateTable() {
    if (!this.tableContainer.hidden) renderTable(this.tableContainer, this.selectedRows, this.columns);
  }

  toggleTable(button) {
    this.tableContainer.hidden = !this.tableContainer.hidden;
    button.ariaExpanded = String(!this.tableContainer.hidden);
    this.updateTable();
  }

  downloadCsv() {
    const names = new Set([...this.menus, ...this.columns].map(({ name }) => name));
    const fields = [...names].filter((name) => name in (this.selectedRows[0] ?? {}));
    downloadBlob(buildCsv(this.selectedRows, fields), this.fileNameParts, "csv");
  }

  async downloadImage() {
    const nameParts = this.fileNameParts;
    downloadBlob(await buildImage(this.section, this.vegaViews), nameParts, "png");
  }
}

function decodePayload(script) {
  const bytes = Uint8Array.from(atob(script.textContent), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

const payloadScripts = [...document.querySelectorAll("section > script")];
const payloads = await Promise.all(payloadScripts.map(decodePayload));
const figures = payloadScripts.map((script, index) => new Figure(script.parentNode, payloads[index]));
const findFigure = (id) => figures.find((figure) => figure.id === id);

function navigateToFragment() {
  const { targetId, selections } = parseFragment();
  for (const [sectionId, selection] of selections) findFigure(sectionId)?.applyLinkSelection(selection);
  const target = document.getElementById(targetId);
  if (!target) return;
  document.documentElement.style.scrollPaddingTop = `${document.querySelector(".top-bar").offsetHeight + 12}px`;
  target.scrollIntoView();
  updateFragment(targetId, figures);
}

addEventListener("input", ({ target }) => {
  const figure = findFigure(target.closest("section").id);
  figure.isChanged = true;
  // A search resets the menus to its best match.
  figure.applySelection(target === figure.searchBox ? {} : figure.selection);
  updateFragment(figure.id, figures);
});

const CLICK_HANDLERS_BY_BUTTON_NAME = {
  table: (section, button) => findFigure(section.id).toggleTable(button),
  csv: (section) => findFigure(section.id).downloadCsv(),
  image: (section) => findFigure(section.id).downloadImage(),
  sql: (section, button) => copyText(section.querySelector("code").textContent, button),
  link: (section, button) => copyText(section.querySelector("h3 a").href, button),
};

addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const section = button?.closest("section");
  if (section) CLICK_HANDLERS_BY_BUTTON_NAME[button.name](section, button);
});

addEventListener("hashchange", navigateToFragment);
navigateToFragment();
document.body.ariaBusy = "false";
