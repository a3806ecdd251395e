"""Removing what is slower than a day from traces (frames, cells), and standardising them."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from circakit.stats.arrays import Array, z_scores
from circakit.stats.regression import regress

# A cell that fades further than this is down to noise, which should not be magnified.
FAINTEST_AMPLITUDE = 1e-3
# A steep baseline passes for rhythm until it has been taken out once.
BLEACHING_PASSES = 2


def remove_drift(traces: Array) -> Array:
    """Subtract each cell's quadratic trend, and standardise what is left."""
    time = np.linspace(-1, 1, len(traces))
    return z_scores(regress(traces.T, np.array([time, time**2])).residuals).T


def remove_bleaching(traces: Array, interval_min: float) -> Array:
    """Remove the drift, and undo the fading of the baseline and of the rhythm.

    Cells differ by far less than their shared rhythm, so all get the same envelope and baseline
    terms: separate terms would bend each cell's rhythm in a different way. Only a last exponential
    rate of fading is fitted to each cell.
    """
    frames_per_hour = 60 / interval_min
    quadratic = np.vander(np.linspace(-1, 1, len(traces)), 3)  # The columns are t^2, t and 1.
    line, intercept = quadratic[:, 1:], quadratic[:, -1]

    corrected = detrended = remove_drift(traces)
    envelope = np.ones((len(traces), 1))
    for _ in range(BLEACHING_PASSES):
        mean_log_amplitude = _log_amplitudes(corrected, frames_per_hour).mean(axis=1, keepdims=True)
        envelope *= np.exp(_fitted_values(quadratic, mean_log_amplitude))
        corrected = detrended / envelope
        corrected -= _fitted_values(np.column_stack([quadratic / envelope, intercept]), corrected)
    cell_envelopes = np.exp(_fitted_values(line, _log_amplitudes(corrected, frames_per_hour)))
    return z_scores((corrected / cell_envelopes).T).T


def _log_amplitudes(traces: Array, frames_per_hour: float) -> Array:
    """Give the log of each cell's root mean square rhythm, over the day around each frame."""

    def daily_mean(values: Array) -> Array:
        return np.asarray(uniform_filter1d(values, round(24 * frames_per_hour), axis=0))

    rhythm = gaussian_filter1d(traces - daily_mean(traces), frames_per_hour, axis=0)
    return np.log(np.maximum(daily_mean(rhythm**2), FAINTEST_AMPLITUDE**2)) / 2


def _fitted_values(design: Array, values: Array) -> Array:
    """Fit by the pseudo-inverse, because without bleaching the baseline's terms are collinear."""
    return design @ (np.linalg.pinv(design) @ values)
