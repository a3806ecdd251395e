// The picked feature's points, fitted cosine and band.
const levels = unpack(series.levels, Float64Array); // The rest are from these, to keep their digits.
for (const condition of series.conditions) {
  for (const name of ["values", "curves"]) condition[name] = unpack(condition[name], Float32Array);
}

function trace(condition, feature) {
  const { times, grid, bandShape } = condition;
  const values = condition.values.subarray(feature * times.length, (feature + 1) * times.length);
  const [level, slope, amplitude, period, peak, error] = condition.curves.subarray(6 * feature, 6 * feature + 6);
  const wave = (t) => levels[feature] + level + slope * t + amplitude * Math.cos((2 * Math.PI * (t - peak)) / period);
  const edge = (side) => grid.map((t, i) => [t, wave(t) + side * error * bandShape[i]]);
  return {
    ...condition,
    radius: 3.5,
    points: times.map((t, i) => [t, levels[feature] + values[i], condition.samples[i]]).filter(known),
    curve: grid.map((t) => [t, wave(t)]).filter(known),
    band: [...edge(1), ...edge(-1).reverse()].filter(known),
  };
}

function draw(row) {
  const feature = Math.floor(row / series.rowsPerFeature);
  const traces = series.conditions.map((condition) => trace(condition, feature));
  chart(row, traces, "Samples, the fitted cosine, and its 90% band.");
}
