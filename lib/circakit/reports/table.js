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

const NUMBER = String.raw`(-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)`;
const COMPARISON = new RegExp(`^(<=|>=|<|>|=)?${NUMBER}$`);
const RANGE = new RegExp(`^${NUMBER}(?:to|\\.\\.)${NUMBER}$`);

// Reads text such as "<0.05" or "2 to 6" as a test of a number. Returns null if it is not understood.
function parseNumberFilter(text) {
  const typed = text.toLowerCase().replace(/\s/g, "").replaceAll(",", ".").replace("≤", "<=").replace("≥", ">=");
  const range = RANGE.exec(typed.replace("..", "to"));
  if (range) {
    const from = Number(range[1]);
    const to = Number(range[2]);
    // 22 to 2 runs through midnight.
    return from <= to ? (x) => x >= from && x <= to : (x) => x >= from || x <= to;
  }
  const comparison = COMPARISON.exec(typed);
  if (!comparison) return null;
  const limit = Number(comparison[2]);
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
function readFilter({ filter, numeric, cells }) {
  const text = filter.value.trim();
  filter.setAttribute("aria-invalid", false);
  if (!text) return null;
  if (filter.tagName === "SELECT") return (row) => cells[row] === filter.value;
  if (!numeric) return (row) => cells[row].toLowerCase().includes(text.toLowerCase());
  const test = parseNumberFilter(text);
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
  const compare = column.numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  const isBlank = (row) => cells[row] === null || cells[row] === "";
  const filled = allRows.filter((row) => !isBlank(row));
  filled.sort((a, b) => (descending ? -1 : 1) * compare(cells[a], cells[b]));
  state.sorted = filled.concat(allRows.filter(isBlank));
  applyFilters();
}

function applyFilters() {
  const query = find("#search").value.trim().toLowerCase();
  const tests = columns.map(readFilter).filter(Boolean);
  const matches = state.sorted.filter((row) => searchText[row].includes(query) && tests.every((test) => test(row)));
  // Exact matches come first: Per1 before Per10.
  const isExact = (row) => searchText[row].includes(`\n${query}\n`);
  state.matches = query ? matches.filter(isExact).concat(matches.filter((row) => !isExact(row))) : matches;
  showPage(0);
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
  if (canDraw) pick(rows[0] ?? null, tableBody.firstChild);
}

function addRow(row) {
  const element = add(tableBody, "tr");
  for (const { numeric, cells } of columns) {
    add(element, "td", numeric ? { class: "numeric" } : { title: cells[row] }, formatCell(cells[row]));
  }
  if (canDraw) {
    element.tabIndex = -1;
    element.onfocus = element.onclick = () => pick(row, element);
  }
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
  find("#picked").classList.toggle("empty", row === null);
  if (row === null) {
    find("#picked svg").replaceChildren();
    find("#picked h3").textContent = "";
    return;
  }
  element.classList.add("picked");
  element.tabIndex = 0;
  drawRow(row);
}

// Writes a cell as the commands do: quoted where it must be, and never as a formula that a
// spreadsheet would run.
function tsvCell(value) {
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

for (const column of columns) {
  const alignment = column.numeric ? { class: "numeric" } : {};
  column.header = add(find("#headers"), "th", { ...alignment, scope: "col" });
  add(column.header, "button", {}, column.name).onclick = () => sortBy(column);
  column.filter = addFilter(add(find("#filters"), "th", alignment), column);
  column.filter.oninput = applyFilters;
}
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
