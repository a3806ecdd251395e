// The called edges, with the picked pair among them.
const { cells: cellNames, places, edges } = data.series;
const SIDE = 400;
const FEW_CELLS = cellNames.length <= 25;
const RADIUS = FEW_CELLS ? 7 : 3;
const spot = places.map(([x, y]) => [40 + (SIDE - 40) * x, SIDE - 20 - (SIDE - 40) * y]);
const numberOf = new Map(cellNames.map((name, number) => [name, number]));

function arrow(svg, from, to, width, colour, more = {}) {
  const [[x0, y0], [x1, y1]] = [spot[from], spot[to]];
  const length = Math.hypot(x1 - x0, y1 - y0) || 1;
  const [dx, dy] = [(x1 - x0) / length, (y1 - y0) / length];
  // Each keeps to its right, so that the two ways between a pair both show.
  const at = (back, aside) => `${x1 - dx * back - dy * (aside + 2)},${y1 - dy * back + dx * (aside + 2)}`;
  const head = Math.min(4 + 1.5 * width, length / 3);
  add(svg, "path", { d: `M${at(length - RADIUS, 0)}L${at(RADIUS + head, 0)}`, stroke: colour, "stroke-width": width, ...more });
  add(svg, "polygon", { points: `${at(RADIUS, 0)} ${at(RADIUS + head, head / 2)} ${at(RADIUS + head, -head / 2)}`, fill: colour });
}

function draw(row) {
  const pair = ["source", "target"].map((end) => numberOf.get(cellOf(end, row)));
  const called = cellOf("called", row) === "true";
  const facts = ["score", "q_value"].filter((name) => cellOf(name, row) !== null).map((name) => `${name} ${shown(cellOf(name, row))}`);
  const title = pair.map((cell) => shortened(cellNames[cell], 23)).join(" → ");
  const svg = canvasFor(title, [[called ? "Called" : "Not called", ...facts].join(", ")], SIDE + 20);
  for (const [from, to, weight] of edges) arrow(svg, from, to, 0.6 + 2.4 * weight, "#7fb8d8");
  arrow(svg, ...pair, 3.5, "#D55E00", { class: "edge", ...(called ? {} : { "stroke-dasharray": "6 4" }) });
  spot.forEach(([x, y], cell) => {
    const picked = pair.includes(cell);
    add(add(svg, "circle", { cx: x, cy: y, r: RADIUS, fill: picked ? "#D55E00" : "#E69F00" }), "title", {}, cellNames[cell]);
  });
  for (const cell of FEW_CELLS ? cellNames.keys() : pair) {
    const [x, y] = spot[cell];
    const halo = { stroke: "white", "stroke-width": 3, "paint-order": "stroke" };
    const anchor = x < 110 ? "start" : x > 330 ? "end" : "middle";
    const left = x + { start: -RADIUS, middle: 0, end: RADIUS }[anchor];
    add(svg, "text", { x: left, y: y - RADIUS - 3, "text-anchor": anchor, ...halo }, shortened(cellNames[cell], 26));
  }
  add(svg, "text", { x: 4, y: SIDE + 14 }, "From driver to driven cell. Wider is a higher score; red is this pair.");
}
