// The table of results. Only one page of rows is ever drawn. `draw` is the page's own, if it has one.
const PAGE = 100;
const MOST_CHOICES = 15;
const { columns } = data;
const everyRow = columns[0].cells.map((_, row) => row);
const words = columns.filter((column) => !column.numeric);
const searched = everyRow.map((row) => `\n${words.map((c) => c.cells[row]).join("\n")}\n`.toLowerCase());
const state = { order: everyRow, matches: everyRow, start: 0, picked: null };
const body = find("#results tbody");

const NUMBER = String.raw`(-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)`;
const COMPARISON = new RegExp(`^(<=|>=|<|>|=)?${NUMBER}$`);
const RANGE = new RegExp(`^${NUMBER}(?:to|\\.\\.)${NUMBER}$`);

// A test of a cell, or null if the text is not understood.
function numericTest(text) {
  const typed = text.toLowerCase().replace(/\s/g, "").replaceAll(",", ".").replace("≤", "<=").replace("≥", ">=");
  const range = RANGE.exec(typed.replace("..", "to"));
  if (range) {
    const [from, to] = [+range[1], +range[2]];
    // 22 to 2 runs through midnight.
    return from <= to ? (x) => x >= from && x <= to : (x) => x >= from || x <= to;
  }
  const [, sign, limit] = COMPARISON.exec(typed) ?? [];
  const tests = { "<": (x) => x < +limit, "<=": (x) => x <= +limit, ">": (x) => x > +limit, ">=": (x) => x >= +limit };
  return limit === undefined ? null : (tests[sign] ?? ((x) => x === +limit || +shown(x) === +limit));
}

function testOf({ filter, numeric, cells }) {
  const text = filter.value.trim();
  const test = text && numeric ? numericTest(text) : undefined;
  filter.setAttribute("aria-invalid", test === null);
  if (!text) return null;
  if (numeric) return (row) => test !== null && cells[row] !== null && test(cells[row]);
  if (filter.tagName === "SELECT") return (row) => cells[row] === filter.value;
  return (row) => cells[row].toLowerCase().includes(text.toLowerCase());
}

function sort(column) {
  const falling = column.header.getAttribute("aria-sort") === "ascending";
  for (const other of columns) other.header.removeAttribute("aria-sort");
  column.header.setAttribute("aria-sort", falling ? "descending" : "ascending");
  const { cells } = column;
  const compare = column.numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  const blank = (row) => cells[row] === null || cells[row] === "";
  const filled = everyRow.filter((row) => !blank(row));
  filled.sort((a, b) => (falling ? -1 : 1) * compare(cells[a], cells[b]));
  state.order = filled.concat(everyRow.filter(blank));
  narrow();
}

function narrow() {
  const text = find("#search").value.trim().toLowerCase();
  const tests = columns.map(testOf).filter(Boolean);
  const matches = state.order.filter((row) => searched[row].includes(text) && tests.every((test) => test(row)));
  // Per1 before Per10.
  const exact = (row) => searched[row].includes(`\n${text}\n`);
  state.matches = text ? matches.filter(exact).concat(matches.filter((row) => !exact(row))) : matches;
  turnTo(0);
}

function turnTo(start) {
  const rows = state.matches.slice(start, start + PAGE);
  state.start = start;
  body.replaceChildren();
  for (const row of rows) {
    const line = add(body, "tr");
    for (const { numeric, cells } of columns) {
      add(line, "td", numeric ? { class: "numeric" } : { title: cells[row] }, shown(cells[row]));
    }
    if (!find("#picked")) continue;
    line.tabIndex = -1;
    line.onfocus = line.onclick = () => pick(row, line);
  }
  const total = state.matches.length.toLocaleString("en");
  const misread = find("[aria-invalid=true]") ? ". Filter numbers as <0.05, >1 or 2 to 6" : "";
  find("#count").textContent = rows.length ? `${start + 1} to ${start + rows.length} of ${total}` : `No rows${misread}`;
  find("#previous").disabled = start === 0;
  find("#next").disabled = start + PAGE >= state.matches.length;
  find(".rows").scrollTop = 0;
  if (find("#picked")) pick(rows[0] ?? null, body.firstChild);
}

function pick(row, line) {
  for (const old of body.querySelectorAll(".picked")) {
    old.classList.remove("picked");
    old.tabIndex = -1;
  }
  state.picked = row;
  find("#picked").classList.toggle("empty", row === null);
  if (row === null) {
    find("#picked svg").replaceChildren();
    find("#picked h3").textContent = "";
    return;
  }
  line.classList.add("picked");
  line.tabIndex = 0;
  draw(row);
}

// As the commands write it: quoted where it must be, and with no cell that a spreadsheet would run.
function asText() {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    const safe = /^(?=[=+\-@\t\r])(?![-+]\d*\.?\d*$)/.test(value) ? `'${value}` : value;
    return /["\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  const lines = [columns.map(({ name }) => name), ...state.matches.map((row) => columns.map(({ cells }) => cells[row]))];
  return lines.map((line) => `${line.map(cell).join("\t")}\n`).join("");
}

for (const column of columns) {
  const side = column.numeric ? { class: "numeric" } : {};
  const about = { "aria-label": `Filter ${column.name}`, autocomplete: "off" };
  const choices = column.numeric ? [] : [...new Set(column.cells)].filter(Boolean).sort();
  const holder = add(find("#filters"), "th", side);
  column.header = add(find("#headers"), "th", { ...side, scope: "col" });
  add(column.header, "button", {}, column.name).onclick = () => sort(column);
  if (choices.length && choices.length <= MOST_CHOICES && 2 * choices.length <= everyRow.length) {
    column.filter = add(holder, "select", about);
    for (const choice of ["", ...choices]) add(column.filter, "option", { value: choice }, choice || "any");
  } else {
    const hint = !column.numeric ? "has" : /[pq]_value$/.test(column.name) ? "<0.05" : /_h$/.test(column.name) ? "2 to 6" : ">1";
    column.filter = add(holder, "input", { ...about, placeholder: hint, size: 1 });
  }
  column.filter.oninput = narrow;
}
body.onkeydown = (event) => {
  const line = { ArrowDown: event.target.nextSibling, ArrowUp: event.target.previousSibling }[event.key];
  if (!line) return;
  event.preventDefault();
  line.focus();
};
find("#search").oninput = narrow;
find("#previous").onclick = () => turnTo(state.start - PAGE);
find("#next").onclick = () => turnTo(state.start + PAGE);
find("#copy").onclick = () => copy(asText(), `${state.matches.length.toLocaleString("en")} row${state.matches.length === 1 ? "" : "s"}`);
find("#download").onclick = () => save(new Blob([asText()], { type: "text/tab-separated-values" }), `${data.name}.tsv`);
// Going back may restore what was typed, which the rows must then follow.
addEventListener("pageshow", () => setTimeout(narrow));
if (data.sortBy) sort(columns.findLast((column) => column.name === data.sortBy));
else narrow();
