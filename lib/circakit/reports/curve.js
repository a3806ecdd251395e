// Draws the picked feature's samples, fitted cosine and band, from the data of curves.py.

// Values and curves are stored less their feature's mean, to keep their digits in single precision.
const featureMeans = unpack(series.levels, Float64Array);
for (const condition of series.conditions) {
  condition.values = unpack(condition.values, Float32Array);
  condition.curves = unpack(condition.curves, Float32Array);
}

function conditionLayer(condition, feature) {
  const { name, colour, samples, times, grid, bandShape } = condition;
  const mean = featureMeans[feature];
  const values = rowOf(condition.values, feature, times.length);
  const parameters = rowOf(condition.curves, feature, 6);
  const error = parameters[5];
  const curve = cosineOnLine(parameters);
  const fitted = (time) => mean + curve(time);
  const upper = grid.map((time, i) => [time, fitted(time) + error * bandShape[i]]);
  const lower = grid.map((time, i) => [time, fitted(time) - error * bandShape[i]]);
  return {
    name,
    colour,
    radius: 3.5,
    points: times.map((time, i) => [time, mean + values[i], samples[i]]).filter(hasValue),
    curve: grid.map((time) => [time, fitted(time)]).filter(hasValue),
    band: [...upper, ...lower.reverse()].filter(hasValue),
  };
}

const featureOf = (row) => Math.floor(row / series.rowsPerFeature);

function drawRow(row) {
  const layers = series.conditions.map((condition) => conditionLayer(condition, featureOf(row)));
  drawChart(row, layers, "Samples, the fitted cosine, and its 90% band.");
}
