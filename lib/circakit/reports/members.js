// Draws the picked set's members, their mean and its cosine, from the data of pathways.py.

const CURVE_POINTS = 200;
for (const condition of series.conditions) {
  for (const key of ["members", "levels", "means", "curves"]) condition[key] = unpack(condition[key], Float32Array);
}

function memberLayer({ genes, hours, levels }, gene) {
  const values = rowOf(levels, gene, hours.length);
  const curve = hours.map((hour, i) => [hour, values[i]]).filter(hasValue);
  return { hint: genes[gene], colour: "#cccccc", width: 0.6, points: [], curve, band: [] };
}

function meanLayer({ times, samples, means, curves }, set) {
  const values = rowOf(means, set, times.length);
  const fitted = cosineOnLine(rowOf(curves, set, 5));
  const step = (times.at(-1) - times[0]) / CURVE_POINTS;
  const grid = Array.from({ length: CURVE_POINTS + 1 }, (_, i) => times[0] + i * step);
  return {
    name: "Mean, and its cosine",
    colour: INK,
    radius: 2.5,
    points: times.map((time, i) => [time, values[i], samples[i]]).filter(hasValue),
    curve: grid.map((time) => [time, fitted(time)]).filter(hasValue),
    band: [],
  };
}

function drawRow(row) {
  // With one condition, the table has no column for it.
  const condition = series.conditions.find(({ name }) => name === cellOf("condition", row)) ?? series.conditions[0];
  const set = condition.sets.indexOf(cellOf("set", row));
  const members = [...condition.members.subarray(condition.starts[set], condition.starts[set + 1])];
  const named = condition.leading[set].slice(0, series.colours.length);
  const others = members.filter((gene) => !named.includes(gene)).map((gene) => memberLayer(condition, gene));
  const leading = named.map((gene, rank) => {
    return { ...memberLayer(condition, gene), name: condition.genes[gene], colour: series.colours[rank], width: 1.2 };
  });
  drawChart(row, [...others, ...leading, meanLayer(condition, set)], "A line for each member. The leading ones are named.");
}
