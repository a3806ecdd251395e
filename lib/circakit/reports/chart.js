// The picked row's values against time, under its verdict.
const { series } = data;
const [LEFT, RIGHT, TOP, BOTTOM] = [78, 432, 6, 236];
const known = (point) => Number.isFinite(point[1]);

function axis(values, from, to, steps) {
  const [least, most] = values.reduce(([a, b], x) => [Math.min(a, x), Math.max(b, x)], [Infinity, -Infinity]);
  const margin = (most - least || Math.abs(most) || 1) / 20;
  const [low, high] = [least - margin, most + margin];
  const step = steps(high - low).find((size) => (high - low) / size <= 8);
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
  const size = Math.max(Math.abs(low), Math.abs(high));
  // As many digits as it takes to tell one tick from the next.
  const digits = Math.min(Math.max(Math.floor(Math.log10(size)) - Math.floor(Math.log10(step)), 0), 14);
  const label = (x) => (x && (size < 1e-3 || size >= 1e6) ? x.toExponential(digits) : +x.toPrecision(digits + 1));
  return { low, high, ticks, label, at: (x) => from + ((x - low) / (high - low)) * (to - from) };
}

const roundSteps = (span) => [0.2, 0.5, 1, 2].map((size) => size * 10 ** Math.floor(Math.log10(span)));
const hourSteps = (span) => (span < 12 ? roundSteps(span) : [6, 12, 24, 48, 96, ...roundSteps(span / 24).map((days) => 24 * days)]);

// `statements` are lines of [words, column] pairs. A pair whose cell is empty is left out.
function verdict(row) {
  return series.statements
    .map((parts) => parts.filter(([, name]) => (cellOf(name, row) ?? "") !== ""))
    .map((parts) => parts.map(([words, name]) => words.replace("{}", () => shortened(shown(cellOf(name, row)), 28))).join(""))
    .filter(Boolean);
}

// Each trace has a name, a colour, and lists of [time, value]: points, curve and band.
function chart(row, traces, note) {
  const named = traces.length > 1 ? traces : [];
  const svg = canvasFor(cellOf(series.symbol, row) || cellOf("id", row), verdict(row), 292 + 16 * Math.ceil(named.length / 2));
  const label = (x, y, anchor, text, more) => add(svg, "text", { x, y, "text-anchor": anchor, ...more }, text);
  const all = traces.flatMap(({ points, curve }) => points.concat(curve));
  if (!all.length) return label(220, 120, "middle", "No values");
  const x = axis(all.map((point) => point[0]), LEFT, RIGHT, hourSteps);
  const y = axis([...all, ...traces.flatMap(({ band }) => band)].map((point) => point[1]), BOTTOM, TOP, roundSteps);
  const path = (points) => points.map(([t, value]) => `${x.at(t).toFixed(1)},${y.at(value).toFixed(1)}`).join(" ");
  for (let dusk = 24 * Math.floor(x.low / 24) + 12; find("#night").checked && dusk < x.high; dusk += 24) {
    const [start, end] = [Math.max(dusk, x.low), Math.min(dusk + 12, x.high)].map(x.at);
    add(svg, "rect", { class: "night", x: start, y: TOP, width: end - start, height: BOTTOM - TOP, fill: "#eeeeee" });
  }
  for (const tick of x.ticks) label(x.at(tick), BOTTOM + 16, "middle", +tick.toPrecision(6));
  for (const tick of y.ticks) {
    const text = String(y.label(tick));
    add(svg, "path", { d: `M${LEFT - 3} ${y.at(tick)}H${RIGHT}`, stroke: "#e0e0e0" });
    label(LEFT - 6, y.at(tick) + 4, "end", text, { class: "tick", "font-size": Math.min(12, 100 / text.length) });
  }
  add(svg, "path", { d: `M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}`, stroke: INK, fill: "none" });
  label((LEFT + RIGHT) / 2, BOTTOM + 33, "middle", "Time (h)");
  label(-BOTTOM / 2, 12, "middle", series.unit, { transform: "rotate(-90)" });
  for (const { colour, radius, points, curve, band } of traces) {
    add(svg, "polygon", { points: path(band), fill: colour, opacity: 0.15 });
    add(svg, "polyline", { points: path(curve), stroke: colour, "stroke-width": 2, fill: "none" });
    for (const [t, value, sample] of points) {
      add(add(svg, "circle", { cx: x.at(t), cy: y.at(value), r: radius, fill: colour, opacity: 0.75 }), "title", {}, sample);
    }
  }
  label(4, BOTTOM + 50, "start", note);
  named.forEach(({ name, colour }, at) => {
    const [left, top] = [4 + 218 * (at % 2), BOTTOM + 66 + 16 * Math.floor(at / 2)];
    add(svg, "rect", { x: left, y: top - 10, width: 11, height: 11, fill: colour });
    label(left + 16, top, "start", shortened(name, 30));
  });
}

find("#night").onchange = () => state.picked === null || draw(state.picked);
