// Draws the rows that pass the search and the filters as a heat map, as heat_maps.py does in Python.
// It takes the place of the picked row's drawing, and uses the data that curve.js has unpacked.

const MOST_MAPPED_FEATURES = 500;
const [MAP_LEFT, MAP_RIGHT, MAP_TOP, NAMED_ROW_HEIGHT, MOST_NAMED_FEATURES] = [118, 434, 14, 12, 60];
const [COLD, NEUTRAL, HOT] = [[33, 102, 172], [247, 247, 247], [178, 24, 43]];
const peakRanks = unpack(series.peakRanks, Float32Array);

const meanOf = (numbers) => numbers.reduce((sum, x) => sum + x, 0) / numbers.length;
const hoursOf = (condition) => [...new Set(condition.times)];

// Gives a feature's means of replicates, centred in each condition, and on one scale in them all.
function zScores(feature) {
  const centred = series.conditions.map((condition) => {
    const values = rowOf(condition.values, feature, condition.times.length);
    const byHour = new Map(hoursOf(condition).map((hour) => [hour, []]));
    condition.times.forEach((hour, i) => byHour.get(hour).push(values[i]));
    const means = [...byHour.values()].map((replicates) => meanOf(replicates.filter(Number.isFinite)));
    const level = meanOf(means.filter(Number.isFinite));
    return means.map((mean) => mean - level);
  });
  const sd = Math.sqrt(meanOf(centred.flat().filter(Number.isFinite).map((x) => x * x)));
  return centred.map((means) => means.map((mean) => mean / sd));
}

function heatColour(z) {
  if (!Number.isFinite(z)) return "#888888";
  const share = Math.min(Math.abs(z) / 2, 1);
  return `rgb(${(z < 0 ? COLD : HOT).map((end, i) => Math.round(NEUTRAL[i] + share * (end - NEUTRAL[i])))})`;
}

// Groups the first matching features by any class of change, each group in order of peak.
function mappedPanels() {
  const firstRows = new Map();
  for (const row of state.matches) {
    if (firstRows.size === MOST_MAPPED_FEATURES) break;
    if (!firstRows.has(featureOf(row))) firstRows.set(featureOf(row), row);
  }
  const rows = [...firstRows.values()].sort((a, b) => peakRanks[featureOf(a)] - peakRanks[featureOf(b)]);
  if (!series.classes.length) return rows.length ? [{ label: "", rows }] : [];
  const classOf = (row) => cellOf("change", row) || "not tested";
  const panels = series.classes.map((label) => ({ label, rows: rows.filter((row) => classOf(row) === label) }));
  return panels.filter((panel) => panel.rows.length);
}

function drawHeatRow(svg, row, y, height, columnWidth) {
  zScores(featureOf(row)).forEach((scores, column) => {
    const width = (columnWidth - 4) / scores.length;
    scores.forEach((z, i) => {
      const x = MAP_LEFT + column * columnWidth + i * width;
      add(svg, "rect", { class: "heat", x, y, width, height, fill: heatColour(z), "shape-rendering": "crispEdges" });
    });
  });
}

function drawHeatMap() {
  const panels = mappedPanels();
  const count = panels.reduce((sum, { rows }) => sum + rows.length, 0);
  if (!count) return;
  const named = count <= MOST_NAMED_FEATURES;
  const rowHeight = named ? NAMED_ROW_HEIGHT : 400 / count;
  const headingHeight = series.classes.length ? 18 : 0;
  const bottom = MAP_TOP + count * rowHeight + panels.length * headingHeight;
  const which = count === MOST_MAPPED_FEATURES ? `The first ${count}` : count;
  const lines = [`${which} of the table's features, in order of peak.`, "From blue, 2 SD under the mean, to red, 2 SD over it."];
  const svg = startDrawing("Heat map", lines, bottom + 20);

  const columnWidth = (MAP_RIGHT - MAP_LEFT) / series.conditions.length;
  series.conditions.forEach((condition, column) => {
    const middle = MAP_LEFT + (column + 0.5) * columnWidth - 2;
    const span = `${formatCell(condition.times[0])} to ${formatCell(condition.times.at(-1))} h`;
    for (const [y, text] of [[MAP_TOP - 4, shorten(condition.name, 26)], [bottom + 13, span]]) {
      fitWidth(add(svg, "text", { x: middle, y, "text-anchor": "middle" }, text), columnWidth - 4);
    }
  });
  let y = MAP_TOP;
  for (const { label, rows } of panels) {
    y += headingHeight;
    if (label) addLabel(svg, MAP_LEFT, y - 4, "start", `${label}: ${rows.length}`, { "font-weight": "bold", "font-size": 11 });
    for (const row of rows) {
      const name = { class: "name", x: MAP_LEFT - 4, y: y + 10, "text-anchor": "end", "font-size": 10 };
      if (named) fitWidth(add(svg, "text", name, shorten(titleOf(row), 24)), MAP_LEFT - 6);
      drawHeatRow(svg, row, y, rowHeight, columnWidth);
      y += rowHeight;
    }
  }
}

find("#heat-map").onclick = drawHeatMap;
