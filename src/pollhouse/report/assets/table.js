// Formatting rows, and rendering them as a table. Data enter the DOM only as text nodes.

const MIN_PROSE_LENGTH = 46; // characters from which a text column wraps
const MIN_CAPTIONED_ROWS = 11;

function createElement(tagName, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children);
  return element;
}

// Expand a row whose `points` is a JSON object of equal-length arrays into one row per array index.
function unnestPoints({ points, ...row }) {
  if (!points) return [row];
  const arraysByField = JSON.parse(points);
  const fields = Object.keys(arraysByField);
  return arraysByField[fields[0]].map((_, index) => {
    const point = Object.fromEntries(fields.map((field) => [field, arraysByField[field][index]]));
    return { ...row, ...point };
  });
}

function formatText(value) {
  if (typeof value === "boolean") return value ? "yes" : "";
  return String(value);
}

// Return a function that formats one value of a column. `style` is a NumberStyle, or undefined for text.
function createFormatter({ decimal_places: decimalPlaces, style }) {
  if (!style) return formatText;
  const numberFormat = new Intl.NumberFormat("en-US", {
    minimumFractionDigits: decimalPlaces,
    maximumFractionDigits: decimalPlaces,
    style: style === "percent" || style === "probability" ? "percent" : "decimal",
    signDisplay: style === "signed" ? "exceptZero" : "auto",
  });
  return (value) => {
    if (style === "probability" && value < 0.01) return "<1%";
    if (style === "probability" && value > 0.99) return ">99%";
    const textWithoutNegativeZero = numberFormat.format(value).replace(/^-(?=[0.%]+$)/, "");
    return textWithoutNegativeZero.replace("-", "−");
  };
}

// Add `row_index` to each row, and `formatted`: the text of each column for tables, tooltips and chart labels.
function addDisplayFields(rows, columns) {
  const formatters = columns.map((column) => [column.name, createFormatter(column)]);
  return rows.map((row, index) => {
    const texts = formatters.map(([name, format]) => [name, row[name] == null ? "" : format(row[name])]);
    return { ...row, row_index: index, formatted: Object.fromEntries(texts) };
  });
}

function getCellClass(column, rows) {
  if (column.style) return "number";
  return rows.some((row) => row.formatted[column.name].length >= MIN_PROSE_LENGTH) ? "prose" : "";
}

function createTableRow(row, columns) {
  const cells = columns.map(({ name, heading, className }) => {
    const cell = createElement("td", { className }, row.formatted[name]);
    cell.dataset.heading = heading;
    return cell;
  });
  return createElement("tr", {}, ...cells);
}

// Replace the contents of `container` with a table of `rows`, omitting empty columns.
function renderTable(container, rows, allColumns) {
  const columns = allColumns
    .filter(({ name }) => rows.some((row) => row.formatted[name]))
    .map((column) => ({ ...column, className: getCellClass(column, rows) }));
  const cellClasses = columns.map(({ className }) => className);
  const isStacked = cellClasses.includes("prose") && !cellClasses.includes("number");

  const table = createElement("table", { className: isStacked ? "stacked" : "" });
  if (rows.length >= MIN_CAPTIONED_ROWS) {
    table.append(createElement("caption", {}, `${rows.length.toLocaleString("en-US")} rows`));
  }
  const headerCells = columns.map(({ heading, className }) => createElement("th", { className, scope: "col" }, heading));
  table.append(createElement("thead", {}, createElement("tr", {}, ...headerCells)));
  table.append(createElement("tbody", {}, ...rows.map((row) => createTableRow(row, columns))));
  container.replaceChildren(table);
}
