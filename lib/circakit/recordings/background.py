"""All that a trace does without a clock: its baseline, its opening transient, and its noise.

Each is a Gaussian process. Its shape is fixed here, and only its variance is fitted to a trace.
Times are in circadian hours.
"""

import numpy as np

from circakit.recordings.binning import Plate
from circakit.stats.arrays import Array

BASELINE_LENGTH_H = 30
RED_NOISE_LENGTH_H = 6
# A transient has a quick part and a slow one, which fade in these times and wiggle over these.
TRANSIENT_FADING_H = (3, 12)
TRANSIENT_LENGTHS_H = (6, 12)
# One that is a single well's own is a sum of plain decays.
DECAYS_H = np.array([1.5, 4, 12])
# As a share of the variance of a trace about its moving mean: see `model_error`.
MODEL_ERROR = 0.05
SWING_SMOOTHING_H = 6


def background_kernels(plate: Plate) -> Array:
    """Give five covariances (5, bins, bins), each for a variance of 1.

    They are those of a smooth baseline, a rougher one, red noise, and the transient's two parts.
    """
    lags = np.abs(plate.times[:, None] - plate.times)
    smooth = np.exp(-np.minimum((lags / BASELINE_LENGTH_H) ** 2 / 2, 50))
    # Two moments within one bin are a third of its width apart, on average.
    red = _decay(np.maximum(lags, plate.width / 3) / RED_NOISE_LENGTH_H)
    kernels = [smooth, _matern(lags, BASELINE_LENGTH_H), red]
    for fading_h, length_h in zip(TRANSIENT_FADING_H, TRANSIENT_LENGTHS_H, strict=True):
        fading = _decay((plate.times - plate.times[0]) / fading_h)
        kernels.append(np.outer(fading, fading) * _matern(lags, length_h))
    return np.stack(kernels)


def decay_terms(elapsed: Array) -> Array:
    """Give decays (wells, terms, bins) from the time `elapsed` (wells, bins) since each began."""
    return _decay(elapsed[:, None] / DECAYS_H[:, None])


def late_start_terms(plate: Plate) -> Array:
    """Give the opening transient (wells, terms, bins) of each well that joins the plate late."""
    first = plate.present.argmax(axis=1)
    return decay_terms(plate.times - plate.times[first, None]) * (first > 0)[:, None, None]


def line_terms(times: Array) -> Array:
    """Give the design (2, bins) of a straight line."""
    return np.stack([np.ones(len(times)), (times - times.mean()) / np.ptp(times)])


def model_error(plate: Plate, response: Array) -> Array:
    """Give the variance (wells, 1) of details in the `response` that are too fine to be trusted.

    Real traces can be so smooth that such details would outweigh their peaks and troughs.
    """
    swings = np.abs(response - plate.smooth(response, SWING_SMOOTHING_H))
    # A geometric mean is not swayed by the opening transient. A cosine's is half its amplitude.
    return MODEL_ERROR * 2 * np.exp(2 * plate.mean(np.log(swings + 1e-4)))


def _matern(lags: Array, length: float) -> Array:
    """Give the Matérn correlation of order 5/2 at each lag."""
    scaled = np.sqrt(5) * lags / length
    return (1 + scaled + scaled**2 / 3) * _decay(scaled)


def _decay(times: Array) -> Array:
    """Give exp(-times), and 0 before time 0. It stops short of underflow, which is slow."""
    return np.exp(-np.clip(times, 0, 50)) * (times >= 0)
