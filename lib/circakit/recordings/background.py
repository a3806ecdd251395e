"""All that a trace does without a clock: its baseline, its opening transient, and its noise.

Each is a sum of Gaussian processes. Their kernels' shapes and lengths are fixed here, and only
their variances are fitted to the trace. The lengths are hours for a circadian range of periods; for
any other, they are multiplied by `time_scale`.
"""

from typing import NamedTuple

import numpy as np

from circakit.recordings.binning import Bins
from circakit.stats.arrays import Array
from circakit.stats.reml import RemlFit, fit_with_variances

# There is one kernel for each of these lengths.
BASELINE_LENGTHS_H = (30, 100)
ROUGH_NOISE_LENGTHS_H = (2, 24)
SMOOTH_NOISE_LENGTHS_H = (4, 13)
TRANSIENT_DECAYS_H = (3, 12)
# The SD of the filter that gives a trace's level.
LEVEL_SMOOTHING_H = 12
# The length of a baseline that cannot follow a rhythm, and the noise's variance relative to it.
STIFF_LENGTH_H = 30
STIFF_NOISE_VARIANCE = 0.01
# A trace that dips further below zero than this share of its level has had its baseline removed.
DEEPEST_DIP = 0.2


class ScaledTrace(NamedTuple):
    """A binned trace on the scale on which it is fitted: see `scale_trace`."""

    times: Array  # (bins,) In hours from the first bin.
    values: Array  # (bins,) The working response, less `offset`, over `sd`.
    level: Array | None  # (bins,) What the trace was divided by, if it has a baseline above zero.
    offset: float
    sd: float

    @property
    def line(self) -> Array:
        """The design (2, bins) of a straight line."""
        return np.stack([np.ones(len(self.times)), self.times / self.times[-1] - 0.5])

    def to_trace_units(self, values: Array) -> Array:
        """Convert `values` (bins,) from the fitted scale back to the units of the readings."""
        working = self.offset + self.sd * values
        return working if self.level is None else self.level * (1 + working - np.log(self.level))


def smooth_level(bins: Bins, time_scale: float) -> Array | None:
    """Make a first guess at the baseline, or give None if the wave cannot be relative to it."""
    level = _smooth(bins.times, bins.values, LEVEL_SMOOTHING_H * time_scale)
    return level if (level > 0).all() and (bins.values > -DEEPEST_DIP * level).all() else None


def scale_trace(bins: Bins, level: Array | None) -> ScaledTrace:
    """Take a trace's logarithm, linearised about its `level` if it has one, and standardise it.

    That is the working response of a generalised linear model with a log link. It turns
    baseline * (1 + wave) into log(baseline) + wave. The logarithm itself would distort a deep wave,
    and dividing alone would filter the noise into a false rhythm.
    """
    working = bins.values if level is None else np.log(level) + bins.values / level - 1
    offset = working.mean()
    sd = working.std() or 1.0
    return ScaledTrace(bins.times - bins.times[0], (working - offset) / sd, level, offset, sd)


def background_kernels(bins: Bins, trace: ScaledTrace, time_scale: float) -> tuple[Array, Array]:
    """Build the kernels (components, bins, bins), and variances from which to start their fit.

    The baseline's come first, then the transient's, and then the noise's.
    """
    times = trace.times / time_scale
    lags = np.abs(times[:, None] - times)

    baseline = [matern(lags, length) for length in BASELINE_LENGTHS_H]
    # (jumps, bins) A step at each jump, which shares the variance of the slowest kernel.
    steps = np.clip(bins.n_jumps - np.arange(np.ceil(bins.n_jumps[-1]))[:, None], 0, 1)
    baseline[-1] += steps.T @ steps
    transient = []
    for decay in TRANSIENT_DECAYS_H:
        fading = np.exp(-times / decay)
        transient.append(np.outer(fading, fading) * matern(lags, 2 * decay))

    # Photon noise grows as a well dims; in a detrended trace, noise fades with the lost baseline.
    # So two of the noise's kernels follow the trend of the scatter.
    scatter = bins.scatter / (1 if trace.level is None else trace.level)
    scatter = _smooth(times, np.minimum(scatter, np.quantile(scatter, 0.9)), 2 * LEVEL_SMOOTHING_H)
    local_variance = np.outer(scatter, scatter) / (np.mean(scatter**2) or 1)
    rough = [np.exp(-lags / length) for length in ROUGH_NOISE_LENGTHS_H]
    smooth = [matern(lags, length) for length in SMOOTH_NOISE_LENGTHS_H]
    white = np.diag(bins.n_frames.mean() / bins.n_frames)
    noise = [
        *rough,
        *smooth,
        white,
        white * local_variance,
        np.sqrt(rough[0] * rough[1]) * local_variance,
    ]

    slow = baseline + transient
    noise_variance = np.median(np.diff(trace.values, 2) ** 2) / 4 + 1e-6
    return np.stack(slow + noise), np.array([0.3] * len(slow) + [noise_variance] * len(noise))


def fit_stiff_background(trace: ScaledTrace, time_scale: float) -> RemlFit:
    """Fit a baseline that cannot follow a rhythm, a transient, and white noise.

    The ratios of their variances are fixed. Only the precision and the weighted residuals are
    rescaled to the noise that the trace has, so only they should be used.
    """
    times = trace.times / time_scale
    lags = np.abs(times[:, None] - times)
    fading = np.exp(-times / TRANSIENT_DECAYS_H[0])
    slow = np.exp(-((lags / STIFF_LENGTH_H) ** 2) / 2) + np.outer(fading, fading) * matern(lags, 6)
    kernels = np.stack([slow, np.eye(len(times))])
    fit = fit_with_variances(trace.values, trace.line, kernels, np.array([1, STIFF_NOISE_VARIANCE]))
    scale = (len(times) - 2) / max(float(trace.values @ fit.weighted_residuals), 1e-12)
    return fit._replace(
        precision=scale * fit.precision, weighted_residuals=scale * fit.weighted_residuals
    )


def predict_baseline(
    trace: ScaledTrace, kernels: Array, fit: RemlFit, *, with_transient: bool = False
) -> Array:
    """Give a fit's baseline (bins,), in the units of the readings.

    Its design must start with `trace.line`, and its kernels with `background_kernels`.
    """
    n_kernels = len(BASELINE_LENGTHS_H)
    if with_transient:
        n_kernels += len(TRANSIENT_DECAYS_H)
    slow = fit.variances[:n_kernels] @ (kernels[:n_kernels] @ fit.weighted_residuals)
    return trace.to_trace_units(fit.coefficients[:2] @ trace.line + slow)


def matern(lags: Array, length: float) -> Array:
    """Give the Matérn correlation of order 5/2 at each lag."""
    scaled = np.sqrt(5) * lags / length
    return (1 + scaled + scaled**2 / 3) * np.exp(-scaled)


def _smooth(times: Array, values: Array, sd: float) -> Array:
    """Take a moving mean with Gaussian weights, at times that need not be evenly spaced."""
    weights = np.exp(-(((times[:, None] - times) / sd) ** 2) / 2)
    return weights @ values / weights.sum(axis=1)
