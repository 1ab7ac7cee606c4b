// Rendering charts into their fixed-size containers.

const theme = JSON.parse(document.getElementById("theme").textContent);
const MIN_SINGLE_ROW_LEGEND_WIDTH = 480; // pixels

function renderChart(container, spec, rows) {
  const width = container.clientWidth;
  const sizedSpec = {
    ...spec,
    width,
    height: container.clientHeight,
    autosize: { type: "fit", contains: "padding" },
    data: { values: rows },
  };
  const config = {
    ...theme,
    // For a screen reader, the container describes the chart and the tooltip gives its values.
    aria: false,
    axisY: { labelLimit: 0.46 * width },
    legend: { ...theme.legend, columns: width < MIN_SINGLE_ROW_LEGEND_WIDTH ? 2 : 0 },
  };
  return vegaEmbed(container.firstElementChild, structuredClone(sizedSpec), {
    config,
    actions: false,
    tooltip: false,
    hover: false,
    // Errors only: Vega warns about every layer without rows, such as the result of an undecided race.
    logLevel: 1,
    renderer: "svg",
    // Interpret expressions, because the Content-Security-Policy forbids eval.
    ast: true,
  });
}

const renderQueue = new Set();
let isRendering = false;

function findNearestFigure(candidates) {
  const getDistance = ({ section }) => Math.abs(section.getBoundingClientRect().top);
  return candidates.reduce((nearest, figure) => (getDistance(figure) < getDistance(nearest) ? figure : nearest));
}

// Queue `figure` for rendering. Each task renders the figure nearest to the viewport, so the page stays responsive.
async function scheduleRender(figure) {
  figure.section.ariaBusy = "true";
  renderQueue.add(figure);
  if (isRendering) return;
  isRendering = true;
  while (renderQueue.size) {
    await new Promise((resolve) => setTimeout(resolve));
    const nextFigure = findNearestFigure([...renderQueue]);
    renderQueue.delete(nextFigure);
    await nextFigure.renderCharts().catch(reportError);
    if (!renderQueue.has(nextFigure)) nextFigure.section.ariaBusy = "false";
  }
  isRendering = false;
}
