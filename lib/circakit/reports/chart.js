// Draws the picked row's values against time, under its verdict, for curve.js, members.js and well.js.
// A point is [time, value], and may have its sample's name as a third entry.

const { series } = data;
// The edges of the plotting area, in pixels.
const [LEFT, RIGHT, TOP, BOTTOM] = [78, 432, 6, 236];
const MOST_TICKS = 8;

const titleOf = (row) => cellOf(series.symbol, row) || cellOf("id", row);
const hasValue = (point) => Number.isFinite(point[1]);

// Returns one row of a matrix that is stored row after row.
const rowOf = (matrix, row, width) => matrix.subarray(row * width, (row + 1) * width);

// Returns a fitted curve as a function of time. Its parameters are in the order of `Curves`.
function cosineOnLine([level, slope, amplitude, period, peak]) {
  return (time) => level + slope * time + amplitude * Math.cos((2 * Math.PI * (time - peak)) / period);
}

// These two list the steps between ticks that suit an axis of this span, from the finest.
function roundSteps(span) {
  const powerOfTen = 10 ** Math.floor(Math.log10(span));
  return [0.2, 0.5, 1, 2].map((multiple) => multiple * powerOfTen);
}

function hourSteps(span) {
  if (span < 12) return roundSteps(span);
  return [6, 12, 24, 48, 96, ...roundSteps(span / 24).map((days) => 24 * days)];
}

// Fits an axis around `values`, running from one pixel to another.
function makeAxis(values, fromPixel, toPixel, stepsFor) {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const padding = (most - least || Math.abs(most) || 1) / 20;
  const low = least - padding;
  const high = most + padding;

  const step = stepsFor(high - low).find((size) => (high - low) / size <= MOST_TICKS);
  const ticks = [];
  const firstTick = Math.ceil(low / step);
  const tickCount = Math.floor(high / step) - firstTick + 1;
  for (let i = 0; i < tickCount; i++) ticks.push((firstTick + i) * step);

  // A label has as many digits as it takes to tell one tick from the next.
  const size = Math.max(Math.abs(low), Math.abs(high));
  const digits = Math.min(Math.max(Math.floor(Math.log10(size)) - Math.floor(Math.log10(step)), 0), 14);
  const exponential = size < 1e-3 || size >= 1e6;
  return {
    low,
    high,
    ticks,
    label: (tick) => (exponential && tick !== 0 ? tick.toExponential(digits) : String(Number(tick.toPrecision(digits + 1)))),
    pixel: (value) => fromPixel + ((value - low) / (high - low)) * (toPixel - fromPixel),
  };
}

// Fills in the row's lines of text. `VerdictLine` in page.py describes their templates.
function verdictLines(row) {
  const fillIn = ([phrase, columnName]) => {
    const text = formatCell(cellOf(columnName, row));
    // Given as a function, the replacement is taken as it is, with any "$" in it.
    return text === "" ? "" : phrase.replace("{}", () => shorten(text, 28));
  };
  return series.statements.map((phrases) => phrases.map(fillIn).join("")).filter(Boolean);
}

function addLabel(svg, x, y, anchor, text, attributes = {}) {
  add(svg, "text", { x, y, "text-anchor": anchor, ...attributes }, text);
}

function shadeNights(svg, xAxis) {
  for (let dusk = 24 * Math.floor(xAxis.low / 24) + 12; dusk < xAxis.high; dusk += 24) {
    const start = xAxis.pixel(Math.max(dusk, xAxis.low));
    const end = xAxis.pixel(Math.min(dusk + 12, xAxis.high));
    add(svg, "rect", { class: "night", x: start, y: TOP, width: end - start, height: BOTTOM - TOP, fill: "#eeeeee" });
  }
}

function drawAxes(svg, xAxis, yAxis) {
  for (const tick of xAxis.ticks) addLabel(svg, xAxis.pixel(tick), BOTTOM + 16, "middle", Number(tick.toPrecision(6)));
  for (const tick of yAxis.ticks) {
    const text = yAxis.label(tick);
    const y = yAxis.pixel(tick);
    add(svg, "path", { d: `M${LEFT - 3} ${y}H${RIGHT}`, stroke: "#e0e0e0" });
    addLabel(svg, LEFT - 6, y + 4, "end", text, { class: "tick", "font-size": Math.min(12, 100 / text.length) });
  }
  add(svg, "path", { d: `M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}`, stroke: INK, fill: "none" });
  addLabel(svg, (LEFT + RIGHT) / 2, BOTTOM + 33, "middle", "Time (h)");
  addLabel(svg, -BOTTOM / 2, 12, "middle", series.unit, { transform: "rotate(-90)" });
}

function drawLayer(svg, { colour, radius, points, curve, band, width = 2, hint }, xAxis, yAxis) {
  const toPixels = ([time, value]) => `${xAxis.pixel(time).toFixed(1)},${yAxis.pixel(value).toFixed(1)}`;
  add(svg, "polygon", { points: band.map(toPixels).join(" "), fill: colour, opacity: 0.15 });
  const line = add(svg, "polyline", { points: curve.map(toPixels).join(" "), stroke: colour, "stroke-width": width, fill: "none" });
  if (hint) add(line, "title", {}, hint);
  for (const [time, value, sample] of points) {
    const dot = add(svg, "circle", { cx: xAxis.pixel(time), cy: yAxis.pixel(value), r: radius, fill: colour, opacity: 0.75 });
    add(dot, "title", {}, sample);
  }
}

// Names the layers in two columns under the chart.
function drawLegend(svg, layers) {
  layers.forEach(({ name, colour }, index) => {
    const x = 4 + 218 * (index % 2);
    const y = BOTTOM + 66 + 16 * Math.floor(index / 2);
    add(svg, "rect", { x, y: y - 10, width: 11, height: 11, fill: colour });
    addLabel(svg, x + 16, y, "start", shorten(name, 30));
  });
}

// Draws a row's chart. Each layer has a name, a colour, a radius for its dots, and three lists of
// points: `points` are dots, `curve` is a line, and `band` is the outline of a shaded area.
// Its line may have a `width`, and a `hint` to show on hovering. Only named layers are in the legend.
function drawChart(row, layers, note) {
  const inLegend = layers.length > 1 ? layers.filter(({ name }) => name) : [];
  const svg = startDrawing(titleOf(row), verdictLines(row), 292 + 16 * Math.ceil(inLegend.length / 2));
  const points = layers.flatMap((layer) => layer.points.concat(layer.curve));
  if (!points.length) return addLabel(svg, 220, 120, "middle", "No values");

  const bands = layers.flatMap((layer) => layer.band);
  const xAxis = makeAxis(points.map(([time]) => time), LEFT, RIGHT, hourSteps);
  const yAxis = makeAxis(points.concat(bands).map(([, value]) => value), BOTTOM, TOP, roundSteps);
  if (find("#night").checked) shadeNights(svg, xAxis);
  drawAxes(svg, xAxis, yAxis);
  for (const layer of layers) drawLayer(svg, layer, xAxis, yAxis);
  addLabel(svg, 4, BOTTOM + 50, "start", note);
  drawLegend(svg, inLegend);
}

find("#night").onchange = () => {
  if (state.picked !== null) drawRow(state.picked);
};
