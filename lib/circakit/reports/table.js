// The table of results: searching, filtering, sorting, paging and exporting it.
// Only one page of rows is in the document at a time. A "row" is an index into each column's cells.
// If the report can draw a picked row, an earlier script has defined `drawRow`.

const ROWS_PER_PAGE = 100;
const MOST_CHOICES = 15; // A column with more distinct values is filtered by typing, not from a menu.
const { columns } = data;
const allRows = columns[0].cells.map((_, row) => row);
const canDraw = find("#picked") !== null;
const tableBody = find("#results tbody");
const state = {
  sorted: allRows,
  matches: allRows, // The sorted rows that pass the search and the filters.
  pageStart: 0, // An index into `matches`.
  picked: null,
};

// Each row's text cells, with a line break on both sides of each, so that a search can match a whole one.
const textColumns = columns.filter((column) => !column.numeric);
const searchText = allRows.map((row) => `\n${textColumns.map(({ cells }) => cells[row]).join("\n")}\n`.toLowerCase());

// The columns that name a row.
const nameColumns = textColumns.filter(({ name }, index) => index === 0 || name === data.series.symbol);

const NUMBER = String.raw`(-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|-?inf)`;
const toNumber = (text) => Number(text.replace("inf", "Infinity"));
const COMPARISON = new RegExp(`^(<=|>=|<|>|=)?${NUMBER}$`);
const RANGE = new RegExp(`^${NUMBER}(?:to|\\.\\.)${NUMBER}$`);

// Reads text such as "<0.05" or "2 to 6" as a test of a number. Returns null if it is not understood.
// If the column `wraps` round the clock, "22 to 2" runs through midnight. Otherwise it is "2 to 22".
function parseNumberFilter(text, wraps) {
  const typed = text.toLowerCase().replace(/\s/g, "").replaceAll(",", ".").replaceAll("−", "-").replace("≤", "<=").replace("≥", ">=");
  const range = RANGE.exec(typed.replace("..", "to"));
  if (range) {
    const [from, to] = range.slice(1).map(toNumber);
    if (wraps && from > to) return (x) => x >= from || x <= to;
    return (x) => x >= Math.min(from, to) && x <= Math.max(from, to);
  }
  const comparison = COMPARISON.exec(typed);
  if (!comparison) return null;
  const limit = toNumber(comparison[2]);
  switch (comparison[1]) {
    case "<": return (x) => x < limit;
    case "<=": return (x) => x <= limit;
    case ">": return (x) => x > limit;
    case ">=": return (x) => x >= limit;
    // A reader types the digits that the table shows, which may be fewer than the cell has.
    default: return (x) => x === limit || Number(formatCell(x)) === limit;
  }
}

// Reads a column's filter as a test of a row, or as null if it is empty.
// A filter that is not understood is marked as invalid, and passes no row.
function readFilter({ filter, numeric, wraps, cells }) {
  const text = filter.value.trim();
  filter.setAttribute("aria-invalid", false);
  if (!text) return null;
  if (filter.tagName === "SELECT") return (row) => cells[row] === filter.value;
  if (!numeric) return (row) => cells[row].toLowerCase().includes(text.toLowerCase());
  const test = parseNumberFilter(text, wraps);
  if (test) return (row) => cells[row] !== null && test(cells[row]);
  filter.setAttribute("aria-invalid", true);
  return () => false;
}

// Sorts by a column, or reverses it if it is already ascending. Blank cells always come last.
function sortBy(column) {
  const descending = column.header.getAttribute("aria-sort") === "ascending";
  for (const other of columns) other.header.removeAttribute("aria-sort");
  column.header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const { cells } = column;
  const compare = column.numeric ? (a, b) => (a > b) - (a < b) : new Intl.Collator("en", { numeric: true }).compare;
  const isBlank = (row) => cells[row] === null || cells[row] === "";
  const filled = allRows.filter((row) => !isBlank(row));
  filled.sort((a, b) => (descending ? -1 : 1) * compare(cells[a], cells[b]));
  state.sorted = filled.concat(allRows.filter(isBlank));
  applyFilters();
}

function applyFilters() {
  const tests = columns.map(readFilter).filter(Boolean);
  state.matches = search(state.sorted.filter((row) => tests.every((test) => test(row))));
  showPage(0);
}

// Keeps the rows that have the search's text, with exact matches first: Per1 before Per10.
// If none has, the text is read as a list of names, such as a column pasted from a spreadsheet.
function search(rows) {
  const query = find("#search").value.trim().toLowerCase();
  if (!query) return rows;
  if (!searchText.some((text) => text.includes(query))) {
    const names = new Set(query.split(/[\s,;]+/).filter(Boolean));
    return rows.filter((row) => nameColumns.some(({ cells }) => names.has(cells[row].toLowerCase())));
  }
  const matches = rows.filter((row) => searchText[row].includes(query));
  const isExact = (row) => searchText[row].includes(`\n${query}\n`);
  return matches.filter(isExact).concat(matches.filter((row) => !isExact(row)));
}

// Shows a page of the matching rows from `start`, and picks the first of them.
function showPage(start) {
  const rows = state.matches.slice(start, start + ROWS_PER_PAGE);
  state.pageStart = start;
  tableBody.replaceChildren();
  for (const row of rows) addRow(row);
  find("#count").textContent = describePage(start, rows.length);
  find("#previous").disabled = start === 0;
  find("#next").disabled = start + ROWS_PER_PAGE >= state.matches.length;
  find(".rows").scrollTop = 0;
  pick(rows[0] ?? null, tableBody.firstChild);
}

function addRow(row) {
  const element = add(tableBody, "tr");
  for (const { numeric, cells } of columns) {
    add(element, "td", numeric ? { class: "numeric" } : { title: cells[row] }, formatCell(cells[row]));
  }
  element.tabIndex = -1;
  element.onfocus = element.onclick = () => pick(row, element);
}

function describePage(start, count) {
  if (count) return `${start + 1} to ${start + count} of ${state.matches.length.toLocaleString("en")}`;
  return find("[aria-invalid=true]") ? "No rows. Filter numbers as <0.05, >1 or 2 to 6" : "No rows";
}

// Highlights and draws a row, or clears the drawing for null. The Tab key stops at this row alone.
function pick(row, element) {
  for (const previous of tableBody.querySelectorAll(".picked")) {
    previous.classList.remove("picked");
    previous.tabIndex = -1;
  }
  state.picked = row;
  if (row !== null) {
    element.classList.add("picked");
    element.tabIndex = 0;
  }
  if (!canDraw) return;
  find("#picked").classList.toggle("empty", row === null);
  if (row !== null) return drawRow(row);
  find("#picked svg").replaceChildren();
  find("#picked h3").textContent = "";
}

// Writes a cell as the commands do: quoted where it must be, and never as a formula that a
// spreadsheet would run.
function tsvCell(value) {
  if (value === Infinity || value === -Infinity) return formatCell(value);
  if (typeof value !== "string") return value ?? "";
  const looksLikeFormula = /^[=+\-@\t\r]/.test(value) && !/^[-+]\d*\.?\d*$/.test(value);
  const safe = looksLikeFormula ? `'${value}` : value;
  return /["\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function matchesAsTsv() {
  const header = columns.map(({ name }) => name);
  const rows = state.matches.map((row) => columns.map(({ cells }) => cells[row]));
  return [header, ...rows].map((cells) => `${cells.map(tsvCell).join("\t")}\n`).join("");
}

function filterHint({ name, numeric }) {
  if (!numeric) return "has";
  if (/[pq]_value$/.test(name)) return "<0.05";
  return name.endsWith("_h") ? "2 to 6" : ">1";
}

// Adds a column's filter to a header cell: a menu if a few values recur, and otherwise a box to type in.
function addFilter(headerCell, column) {
  const attributes = { "aria-label": `Filter ${column.name}`, autocomplete: "off" };
  const choices = column.numeric ? [] : [...new Set(column.cells)].filter(Boolean).sort();
  const fewChoices = choices.length > 0 && choices.length <= MOST_CHOICES && 2 * choices.length <= allRows.length;
  if (!fewChoices) return add(headerCell, "input", { ...attributes, placeholder: filterHint(column), size: 1 });
  const menu = add(headerCell, "select", attributes);
  for (const choice of ["", ...choices]) add(menu, "option", { value: choice }, choice || "any");
  return menu;
}

// The Tab key stops at the names' filter, and at one column's header and filter. So the rows are a
// few presses away, however many columns there are.
function makeTabStop(current) {
  for (const column of columns) column.sorter.tabIndex = column.filter.tabIndex = column === current ? 0 : -1;
  columns[0].filter.tabIndex = 0;
}

// Moves from a column's "sorter" or "filter" to its neighbour's, by the left and right arrow keys.
function changeColumn(event, column, control) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  // In a box, the keys move through the text until they reach its end.
  const { tagName, value, selectionStart, selectionEnd } = event.target;
  if (tagName === "INPUT" && (step < 0 ? selectionEnd > 0 : selectionStart < value.length)) return;
  event.preventDefault();
  columns[columns.indexOf(column) + step]?.[control].focus();
}

for (const column of columns) {
  const alignment = column.numeric ? { class: "numeric" } : {};
  column.header = add(find("#headers"), "th", { ...alignment, scope: "col" });
  column.sorter = add(column.header, "button", {}, column.name);
  column.sorter.onclick = () => sortBy(column);
  column.filter = addFilter(add(find("#filters"), "th", alignment), column);
  column.filter.oninput = applyFilters;
  for (const control of ["sorter", "filter"]) {
    // Tab always passes through the names' filter, which must then leave the other stop as it is.
    if (column[control] !== columns[0].filter) column[control].onfocus = () => makeTabStop(column);
    column[control].onkeydown = (event) => changeColumn(event, column, control);
  }
}
makeTabStop(columns.find(({ filter }) => filter.tagName === "SELECT") ?? columns[0]);
find("#search").onkeydown = (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  tableBody.querySelector(".picked")?.focus();
};
tableBody.onkeydown = (event) => {
  const neighbour = { ArrowDown: event.target.nextSibling, ArrowUp: event.target.previousSibling }[event.key];
  if (!neighbour) return;
  event.preventDefault();
  neighbour.focus();
};
find("#search").oninput = applyFilters;
find("#previous").onclick = () => showPage(state.pageStart - ROWS_PER_PAGE);
find("#next").onclick = () => showPage(state.pageStart + ROWS_PER_PAGE);
find("#copy").onclick = () => {
  const count = state.matches.length;
  copyToClipboard(matchesAsTsv(), `${count.toLocaleString("en")} ${count === 1 ? "row" : "rows"}`);
};
find("#download").onclick = () => {
  download(new Blob([matchesAsTsv()], { type: "text/tab-separated-values" }), `${data.name}.tsv`);
};
// Going back may restore what was typed, which the rows must then follow.
addEventListener("pageshow", () => setTimeout(applyFilters));

if (data.sortBy) sortBy(columns.findLast((column) => column.name === data.sortBy));
else applyFilters();
