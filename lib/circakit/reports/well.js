// Draws the picked well's readings, baseline and fit, from the data of periods.py.

// Each is a matrix of traces by frames, stored row after row.
const readings = unpack(series.readings, Float32Array);
const baselines = unpack(series.baselines, Float32Array);
const fits = unpack(series.fits, Float32Array);

function drawRow(row) {
  const { times } = series;
  const pointsOf = (matrix) => times.map((time, frame) => [time, matrix[row * times.length + frame]]).filter(hasValue);
  const empty = { points: [], curve: [], band: [] };
  const layers = [
    { ...empty, name: "Readings", colour: "#888888", radius: 1.5, points: pointsOf(readings) },
    { ...empty, name: "Baseline", colour: INK, curve: pointsOf(baselines) },
    { ...empty, name: "Fit", colour: "#0072B2", curve: pointsOf(fits) },
  ];
  drawChart(row, layers.filter(({ points, curve }) => points.length > 0 || curve.length > 0), series.note);
}
