"""One trace, from its frames to its p-value and its rhythm."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from circakit.recordings.background import (
    ScaledTrace,
    background_kernels,
    scale_trace,
    smooth_level,
)
from circakit.recordings.binning import Bins, bin_frames, has_reading, is_dark, remove_spikes
from circakit.recordings.estimates import OUTLYING_BIN_SD, Rhythm, estimate_rhythm
from circakit.recordings.search import WaveSearch
from circakit.stats.arrays import Array
from circakit.stats.reml import RemlFit, reml

# Just under two cycles of the middle of the range, so that frames from 0 to 46 h count.
FEWEST_TRACE_CYCLES = 1.8
FEWEST_TRACE_BINS = 12
# As a share of the trace's SD. On a curve without noise, rounding alone makes smaller waves.
SMALLEST_WAVE = 1e-3


class TraceFit(NamedTuple):
    """The outcome for one trace."""

    p_value: float  # NaN if the trace is too short.
    rhythm: Rhythm | None = None


def fit_trace(
    times: Array, values: Array, shortest: float, longest: float, largest_p: float
) -> TraceFit:
    """Test one trace for a rhythm, and estimate the rhythm if its p-value is at most `largest_p`.

    `times` and `values` are (frames,), in order of time, with NaN where a value is missing.
    """
    middle = sqrt(shortest * longest)
    time_scale = max(middle / 24, longest / 36)  # This is 1 for the default range of periods.

    # 1. Clean the frames, and average them in bins.
    bins = _clean_and_bin(times, values, shortest, middle)
    if bins is None:
        return TraceFit(p_value=np.nan)
    if np.ptp(bins.values) <= 1e-12 * np.abs(bins.values).max():
        return TraceFit(p_value=1.0)

    # 2. Fit the null model, of baseline and noise alone; and once more if it shows outliers.
    trace, kernels, null = _fit_background(bins, time_scale)
    outliers = _find_outliers(null)
    if outliers.any():
        bins = bins.take(~outliers)
        trace, kernels, null = _fit_background(bins, time_scale)

    # 3. Search for the damped wave that improves most on it.
    best, p_value = WaveSearch(trace, kernels, null, time_scale).find_strongest(shortest, longest)
    if best.size < SMALLEST_WAVE:
        return TraceFit(p_value=1.0)

    # 4. Estimate that wave's period, first peak, amplitude and damping.
    rhythm = estimate_rhythm(bins, trace, best, time_scale) if p_value <= largest_p else None
    return TraceFit(p_value, rhythm)


def _clean_and_bin(times: Array, values: Array, shortest: float, middle: float) -> Bins | None:
    """Bin the usable frames, or give None if they cover too little of the `middle` period."""
    present = has_reading(values)
    times, values = times[present], values[present]
    if len(times) < FEWEST_TRACE_BINS:
        return None
    values = remove_spikes(values)
    dark = is_dark(times, values)
    times, values = times[~dark], values[~dark]
    bins = bin_frames(times, values, shortest)
    hours_covered = np.minimum(np.diff(times), middle / 2).sum()  # A gap is half a cycle at most.
    if len(bins.times) < FEWEST_TRACE_BINS or hours_covered < FEWEST_TRACE_CYCLES * middle:
        return None
    return bins


def _fit_background(bins: Bins, time_scale: float) -> tuple[ScaledTrace, Array, RemlFit]:
    """Give the scaled trace, the background's kernels, and their fit without any wave."""
    trace = scale_trace(bins, smooth_level(bins, time_scale))
    kernels, start = background_kernels(bins, trace, time_scale)
    return trace, kernels, reml(trace.values, trace.line, kernels, start)


def _find_outliers(fit: RemlFit) -> Array:
    """Mark the bins that are far from what the others predict."""
    errors = np.abs(fit.leave_one_out_errors())
    # An outlier makes its neighbours look wrong too, so it must be worse than both.
    neighbours = np.maximum(np.append(errors[1:], 0), np.append(0, errors[:-1]))
    return (errors > OUTLYING_BIN_SD) & (errors > neighbours)
