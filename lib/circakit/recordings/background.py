"""All that a trace does without a clock: its baseline, its opening transient, and its noise.

Each is a Gaussian process of a fixed shape, whose variance is fitted to the trace. Lengths are in
hours for a circadian range, and stretch with any other.
"""

from typing import NamedTuple

import numpy as np

from circakit.recordings.binning import Bins
from circakit.stats.arrays import Array
from circakit.stats.reml import RemlFit, fitted_with

BASELINE_H = (30, 100)
ROUGH_H = (2, 24)
SMOOTH_H = (4, 13)
TRANSIENT_H = (3, 12)
LEVEL_H = 12
STIFF_H, STIFF_NOISE = 30, 0.01
# A trace that dips further below zero than this share of its level has had its baseline removed.
DEEPEST_DIP = 0.2


class Series(NamedTuple):
    """A trace as it is fitted: values = (working response - offset) / unit."""

    times: Array  # From the first bin.
    values: Array
    level: Array | None  # What the trace was divided by, if it has a baseline above zero.
    offset: float
    unit: float

    @property
    def line(self) -> Array:
        return np.stack([np.ones(len(self.times)), self.times / self.times[-1] - 0.5])

    def restored(self, values: Array) -> Array:
        """In the trace's own units."""
        working = self.offset + self.unit * values
        return working if self.level is None else self.level * (1 + working - np.log(self.level))


def level_of(bins: Bins, stretch: float) -> Array | None:
    """A first guess at the baseline, if the wave can be taken as relative to it."""
    level = _smoothed(bins.times, bins.values, LEVEL_H * stretch)
    return level if (level > 0).all() and (bins.values > -DEEPEST_DIP * level).all() else None


def series_of(bins: Bins, level: Array | None) -> Series:
    """The logarithm, linearised about the level, as in a generalised linear model.

    baseline * (1 + wave) becomes log(baseline) + wave. The logarithm itself would distort a deep
    wave, and dividing alone would filter the noise into a false rhythm.
    """
    working = bins.values if level is None else np.log(level) + bins.values / level - 1
    offset, unit = working.mean(), working.std() or 1.0
    return Series(bins.times - bins.times[0], (working - offset) / unit, level, offset, unit)


def background(bins: Bins, series: Series, stretch: float) -> tuple[Array, Array]:
    """The kernels, the baseline's first, and variances to start from."""
    times = series.times / stretch
    lags = np.abs(times[:, None] - times)
    rough = [np.exp(-lags / length) for length in ROUGH_H]
    white = np.diag(bins.frames.mean() / bins.frames)
    # Photon noise grows as a well dims; in a detrended trace, noise fades with the lost baseline.
    scatter = bins.scatter / (1 if series.level is None else series.level)
    scatter = _smoothed(times, np.minimum(scatter, np.quantile(scatter, 0.9)), 2 * LEVEL_H)
    scatter = np.outer(scatter, scatter) / (np.mean(scatter**2) or 1)
    fading = [np.exp(-times / length) for length in TRANSIENT_H]
    slow = [matern(lags, length) for length in BASELINE_H]
    after = np.clip(bins.jumps - np.arange(np.ceil(bins.jumps[-1]))[:, None], 0, 1)
    slow[-1] += after.T @ after
    slow += [np.outer(f, f) * matern(lags, 2 * h) for f, h in zip(fading, TRANSIENT_H, strict=True)]
    noise = [
        *rough,
        *(matern(lags, length) for length in SMOOTH_H),
        white,
        white * scatter,
        np.sqrt(rough[0] * rough[1]) * scatter,
    ]
    bend = np.median(np.diff(series.values, 2) ** 2)
    return np.stack(slow + noise), np.array([0.3] * len(slow) + [bend / 4 + 1e-6] * len(noise))


def stiff_fit(series: Series, stretch: float) -> RemlFit:
    """Under a baseline that cannot follow a rhythm, a transient, and white noise of any size."""
    times = series.times / stretch
    lags, fading = np.abs(times[:, None] - times), np.exp(-times / TRANSIENT_H[0])
    smooth = np.exp(-((lags / STIFF_H) ** 2) / 2) + np.outer(fading, fading) * matern(lags, 6)
    kernels = np.stack([smooth, np.eye(len(times))])
    fit = fitted_with(series.values, series.line, kernels, np.array([1, STIFF_NOISE]))
    # On the scale on which the residuals have a variance of 1.
    scale = (len(times) - 2) / max(float(series.values @ fit.scores), 1e-12)
    return fit._replace(precision=scale * fit.precision, scores=scale * fit.scores)


def baseline_of(series: Series, kernels: Array, fit: RemlFit, *, transient: bool = False) -> Array:
    """In the trace's own units. The design starts with `series.line`."""
    count = len(BASELINE_H) + transient * len(TRANSIENT_H)
    slow = fit.variances[:count] @ (kernels[:count] @ fit.scores)
    return series.restored(fit.coefficients[:2] @ series.line + slow)


def matern(lags: Array, length: float) -> Array:
    """Of order 5/2."""
    scaled = np.sqrt(5) * lags / length
    return (1 + scaled + scaled**2 / 3) * np.exp(-scaled)


def _smoothed(times: Array, values: Array, width: float) -> Array:
    weights = np.exp(-(((times[:, None] - times) / width) ** 2) / 2)
    return weights @ values / weights.sum(axis=1)
