"""Traces (frames by cells) without what is slower than a day, and at unit size."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from circakit.stats.arrays import Array, z_scores
from circakit.stats.regression import regress

# A cell that fades further than this is down to noise, which should not be magnified.
FAINTEST = 1e-3
# A steep baseline passes for rhythm until it has been taken out once.
PASSES = 2


def detrended(traces: Array) -> Array:
    """Without each cell's gain, offset and quadratic drift."""
    time = np.linspace(-1, 1, len(traces))
    return z_scores(regress(traces.T, np.array([time, time**2])).residuals).T


def unbleached(traces: Array, interval_min: float) -> Array:
    """Also without the fading of the baseline and of the rhythm.

    Cells differ by far less than their shared rhythm, so all get the same baseline terms: terms
    of its own would bend a cell's rhythm in a way of its own. Each keeps only a rate of fading.
    """
    x = level = detrended(traces)
    powers, per_hour = np.vander(np.linspace(-1, 1, len(x)), 3), 60 / interval_min
    fading = np.ones((len(x), 1))
    for _ in range(PASSES):
        fading *= np.exp(_fitted(powers, _log_amplitudes(x, per_hour).mean(axis=1, keepdims=True)))
        x = level / fading
        x -= _fitted(np.column_stack([powers / fading, powers[:, -1]]), x)
    return z_scores((x / np.exp(_fitted(powers[:, 1:], _log_amplitudes(x, per_hour)))).T).T


def _log_amplitudes(x: Array, per_hour: float) -> Array:
    def daily_mean(values: Array) -> Array:
        return np.asarray(uniform_filter1d(values, round(24 * per_hour), axis=0))

    wave = gaussian_filter1d(x - daily_mean(x), per_hour, axis=0)
    return np.log(np.maximum(daily_mean(wave**2), FAINTEST**2)) / 2


def _fitted(design: Array, y: Array) -> Array:
    """Without bleaching the baseline's terms are collinear, which the pseudo-inverse allows."""
    return design @ (np.linalg.pinv(design) @ y)
