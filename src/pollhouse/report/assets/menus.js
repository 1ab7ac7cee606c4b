// Filtering rows by the search box and the menus.

const compareLabels = new Intl.Collator("en", { numeric: true }).compare;
const MAX_UNSORTED_OPTIONS = 8;

// Split `text` into lowercase words without diacritics.
function tokenizeText(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

// Return the rows in which each word of `query` is a prefix of a word in `fields`, with exact matches first.
function searchRows(rows, fields, query) {
  if (!query.trim()) return rows;
  const queryTokens = tokenizeText(query);
  if (!queryTokens.length) return [];
  const exactMatches = [];
  const prefixMatches = [];
  for (const row of rows) {
    const tokenizedNames = fields.flatMap((field) => String(row[field] ?? "").split("; ")).map(tokenizeText);
    const rowTokens = tokenizedNames.flat();
    if (!queryTokens.every((prefix) => rowTokens.some((token) => token.startsWith(prefix)))) continue;
    const isExactMatch = tokenizedNames.some((tokens) => tokens.join(" ") === queryTokens.join(" "));
    if (isExactMatch) exactMatches.push(row);
    else prefixMatches.push(row);
  }
  return [...exactMatches, ...prefixMatches];
}

function setMenuOptions(menu, values) {
  const options = [...values];
  if ("descending" in menu.dataset) options.sort(compareLabels).reverse();
  else if (options.length > MAX_UNSORTED_OPTIONS) options.sort(compareLabels);
  const isUnchanged = options.length === menu.length && options.every((value, index) => value === menu[index].value);
  if (!isUnchanged) menu.replaceChildren(...options.map((value) => new Option(value, value)));
}

// Set `menus` to `requestedSelection`, and return the rows that they select.
// Each menu lists only the values that remain after the previous menus, so no selection gives an empty chart.
// A menu whose requested value is unavailable takes the value of the first remaining row.
function applyMenus(menus, allRows, requestedSelection) {
  let rows = allRows;
  for (const menu of menus) {
    const getValue = (row) => String(row[menu.name]);
    const values = [...new Set(rows.map(getValue))];
    const requestedValue = requestedSelection[menu.name];
    const selectedValue = values.includes(requestedValue) ? requestedValue : values[0];
    setMenuOptions(menu, values);
    menu.value = selectedValue;
    rows = rows.filter((row) => getValue(row) === selectedValue);
  }
  return rows;
}
