// Draws the called edges, or else the best-ranked pairs, with the picked pair among them, from the data of network.py.

const { cells: cellNames, places: unitPositions, edges, hasCalls } = data.series;
const SIDE = 400;
const FEW_CELLS = cellNames.length <= 25;
const RADIUS = cellNames.length <= 50 ? 7 : 3;
const [PALE_BLUE, ORANGE, RED] = ["#7fb8d8", "#E69F00", "#D55E00"];
// In pixels, where y runs downwards.
const positions = unitPositions.map(([x, y]) => [40 + (SIDE - 40) * x, SIDE - 20 - (SIDE - 40) * y]);
const cellIndex = new Map(cellNames.map((name, index) => [name, index]));

function drawArrow(svg, source, target, width, colour, attributes = {}) {
  const [x0, y0] = positions[source];
  const [x1, y1] = positions[target];
  const length = Math.hypot(x1 - x0, y1 - y0) || 1;
  const dx = (x1 - x0) / length;
  const dy = (y1 - y0) / length;
  // Gives the point so far back from the target, and so far aside. Each arrow keeps 2 pixels to its
  // right, so that both directions between a pair show.
  const point = (back, aside) => `${x1 - dx * back - dy * (aside + 2)},${y1 - dy * back + dx * (aside + 2)}`;
  const head = Math.min(4 + 1.5 * width, length / 3);
  const shaft = `M${point(length - RADIUS, 0)}L${point(RADIUS + head, 0)}`;
  const corners = [point(RADIUS, 0), point(RADIUS + head, head / 2), point(RADIUS + head, -head / 2)];
  add(svg, "path", { d: shaft, stroke: colour, "stroke-width": width, ...attributes });
  add(svg, "polygon", { points: corners.join(" "), fill: colour });
}

function drawCellName(svg, cell) {
  const [x, y] = positions[cell];
  // A name near either side runs inwards, so that it is not cut off.
  const anchor = x < 110 ? "start" : x > 330 ? "end" : "middle";
  const shift = { start: -RADIUS, middle: 0, end: RADIUS }[anchor];
  const halo = { stroke: "white", "stroke-width": 3, "paint-order": "stroke" };
  add(svg, "text", { x: x + shift, y: y - RADIUS - 3, "text-anchor": anchor, ...halo }, shorten(cellNames[cell], 26));
}

function drawRow(row) {
  const pair = [cellIndex.get(cellOf("source", row)), cellIndex.get(cellOf("target", row))];
  const called = cellOf("called", row) === "true";
  const verdict = [called ? "Called" : "Not called"];
  for (const columnName of ["score", "q_value"]) {
    const value = cellOf(columnName, row);
    if (value !== null) verdict.push(`${columnName} ${formatCell(value)}`);
  }
  const title = pair.map((cell) => shorten(cellNames[cell], 23)).join(" → ");
  const svg = startDrawing(title, [verdict.join(", ")], SIDE + 36);

  for (const [source, target, weight] of edges) drawArrow(svg, source, target, 0.6 + 2.4 * weight, hasCalls ? PALE_BLUE : "#bbbbbb");
  const dashes = called ? {} : { "stroke-dasharray": "6 4" };
  drawArrow(svg, ...pair, 3.5, RED, { class: "edge", ...dashes });
  positions.forEach(([x, y], cell) => {
    const dot = add(svg, "circle", { cx: x, cy: y, r: RADIUS, fill: pair.includes(cell) ? RED : ORANGE });
    add(dot, "title", {}, cellNames[cell]);
  });
  for (const cell of FEW_CELLS ? cellNames.keys() : pair) drawCellName(svg, cell);
  add(svg, "text", { x: 4, y: SIDE + 14 }, "From driver to driven cell. Wider is a higher score; red is this pair.");
  if (!hasCalls) add(svg, "text", { x: 4, y: SIDE + 30 }, "The grey arrows are the best-ranked pairs, and are not calls.");
}
