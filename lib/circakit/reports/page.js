"use strict";
// Users' text reaches the page only through textContent. Only one page of rows is ever drawn.
const PAGE = 100;
const find = (selector) => document.querySelector(selector);
const { columns, sortBy, series } = JSON.parse(find("#data").textContent);
const everyRow = columns[0].cells.map((_, row) => row);
const words = columns.filter((column) => !column.numeric);
const searched = everyRow.map((row) => `\n${words.map((c) => c.cells[row]).join("\n")}\n`.toLowerCase());
const state = { order: everyRow, matches: everyRow, start: 0 };

function add(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function shown(cell) {
  const tiny = typeof cell === "number" && cell !== 0 && Math.abs(cell) < 1e-3;
  return tiny ? cell.toExponential(1) : (cell ?? "");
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
  search();
}

function search() {
  const text = find("#search").value.trim().toLowerCase();
  const matches = state.order.filter((row) => searched[row].includes(text));
  // Per1 before Per10.
  const exact = (row) => searched[row].includes(`\n${text}\n`);
  state.matches = text ? matches.filter(exact).concat(matches.filter((row) => !exact(row))) : matches;
  turnTo(0);
}

function turnTo(start) {
  const body = find("tbody");
  const rows = state.matches.slice(start, start + PAGE);
  state.start = start;
  body.replaceChildren();
  for (const row of rows) {
    const line = add(body, "tr");
    for (const { numeric, cells } of columns) add(line, "td", numeric ? { class: "numeric" } : {}, shown(cells[row]));
    if (!series.conditions) continue;
    line.tabIndex = 0;
    line.onfocus = line.onclick = () => pick(row, line);
  }
  const total = state.matches.length.toLocaleString("en");
  find("#count").textContent = rows.length ? `${start + 1} to ${start + rows.length} of ${total}` : "No rows";
  find("#previous").disabled = start === 0;
  find("#next").disabled = start + PAGE >= state.matches.length;
  find(".rows").scrollTop = 0;
  if (series.conditions && rows.length) pick(rows[0], body.firstChild);
}

function pick(row, line) {
  find("tr.picked")?.classList.remove("picked");
  line.classList.add("picked");
  find("#picked h3").textContent = columns[0].cells[row];
  draw(Math.floor(row / series.rowsPerFeature));
}

function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Float32Array(bytes.buffer);
}

function trace(condition, feature) {
  const { times } = condition;
  const values = condition.values.subarray(feature * times.length, (feature + 1) * times.length);
  const [level, slope, amplitude, period, peak] = condition.curves.subarray(5 * feature, 5 * feature + 5);
  const curve = Array.from({ length: 401 }, (_, i) => {
    const t = times[0] + ((times.at(-1) - times[0]) * i) / 400;
    return [t, level + slope * t + amplitude * Math.cos((2 * Math.PI * (t - peak)) / period)];
  });
  const points = times.map((t, i) => [t, values[i], condition.samples[i]]);
  const known = (point) => Number.isFinite(point[1]);
  return { colour: condition.colour, points: points.filter(known), curve: curve.filter(known) };
}

function axis(values, from, to, steps) {
  const [least, most] = values.reduce(([a, b], x) => [Math.min(a, x), Math.max(b, x)], [Infinity, -Infinity]);
  const margin = (most - least || Math.abs(most) || 1) / 20;
  const [low, high] = [least - margin, most + margin];
  const step = steps(high - low).find((size) => (high - low) / size <= 8);
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
  return { ticks, at: (x) => from + ((x - low) / (high - low)) * (to - from) };
}

const roundSteps = (span) => [0.2, 0.5, 1, 2].map((size) => size * 10 ** Math.floor(Math.log10(span)));
const hourSteps = (span) => [1, 2, 4, 6, 12, 24, 48, ...roundSteps(span)];

function draw(feature) {
  const svg = find("#picked svg");
  const traces = series.conditions.map((condition) => trace(condition, feature));
  const all = traces.flatMap(({ points, curve }) => points.concat(curve));
  svg.replaceChildren();
  if (!all.length) return add(svg, "text", { x: 210, y: 150, "text-anchor": "middle" }, "No values");
  const x = axis(all.map((point) => point[0]), 64, 412, hourSteps);
  const y = axis(all.map((point) => point[1]), 258, 8, roundSteps);
  const label = (left, top, anchor, text, more) => add(svg, "text", { x: left, y: top, "text-anchor": anchor, ...more }, text);
  for (const tick of x.ticks) label(x.at(tick), 274, "middle", +tick.toPrecision(6));
  for (const tick of y.ticks) {
    add(svg, "path", { d: `M64 ${y.at(tick)}H412`, stroke: "#e6e6e6" });
    label(58, y.at(tick) + 4, "end", shown(+tick.toPrecision(6)));
  }
  add(svg, "path", { d: "M64 8V258H412", stroke: "#222", fill: "none" });
  label(238, 294, "middle", "Time (h)");
  label(-133, 12, "middle", series.unit, { transform: "rotate(-90)" });
  for (const { colour, points, curve } of traces) {
    const path = curve.map(([t, value]) => `${x.at(t)},${y.at(value)}`).join(" ");
    add(svg, "polyline", { points: path, stroke: colour, "stroke-width": 2, fill: "none" });
    for (const [t, value, sample] of points) {
      const dot = add(svg, "circle", { cx: x.at(t), cy: y.at(value), r: 3.5, fill: colour, opacity: 0.75 });
      add(dot, "title", {}, sample);
    }
  }
}

for (const condition of series.conditions ?? []) {
  condition.values = unpack(condition.values);
  condition.curves = unpack(condition.curves);
  add(find("#picked figcaption"), "span", { style: `color: ${condition.colour}` }, condition.name);
}
for (const column of columns) {
  column.header = add(find("thead tr"), "th", column.numeric ? { class: "numeric" } : {});
  add(column.header, "button", {}, column.name).onclick = () => sort(column);
}
find("#search").oninput = search;
find("#previous").onclick = () => turnTo(state.start - PAGE);
find("#next").onclick = () => turnTo(state.start + PAGE);
if (sortBy) sort(columns.findLast((column) => column.name === sortBy));
else turnTo(0);
