// The picked well's readings, baseline and fit.
const [readings, baselines, fits] = [series.readings, series.baselines, series.fits].map((own) => unpack(own, Float32Array));

function draw(row) {
  const along = (values) => series.times.map((t, i) => [t, values[row * series.times.length + i]]).filter(known);
  const nothing = { points: [], curve: [], band: [] };
  const traces = [
    { ...nothing, name: "Readings", colour: "#888888", radius: 1.5, points: along(readings) },
    { ...nothing, name: "Baseline", colour: INK, curve: along(baselines) },
    { ...nothing, name: "Fit", colour: "#0072B2", curve: along(fits) },
  ];
  chart(row, traces.filter(({ points, curve }) => points.length + curve.length), series.note);
}
