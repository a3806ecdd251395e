"""One trace, from its frames to its rhythm."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from circakit.recordings.background import background, level_of, series_of
from circakit.recordings.binning import COARSEST_PER_CYCLE, binned, lit, recorded, without_spikes
from circakit.recordings.estimates import OUTLIER_SD, Rhythm, estimate
from circakit.recordings.search import Search
from circakit.stats.arrays import Array
from circakit.stats.reml import reml

# Just under two cycles of the middle of the range, so that frames from 0 to 46 h count.
FEWEST_CYCLES, FEWEST_BINS, MOST_BINS = 1.8, 12, 1000
FEWEST_PER_CYCLE = 2.5
# As a share of the trace's SD. On a curve without noise, rounding alone makes smaller ones.
SMALLEST_WAVE = 1e-3


class TraceFit(NamedTuple):
    p_value: float  # NaN if the trace is too short.
    rhythm: Rhythm | None = None


def longest_span(shortest: float) -> float:
    return MOST_BINS * shortest / COARSEST_PER_CYCLE


def fit_trace(
    times: Array, values: Array, shortest: float, longest: float, level: float
) -> TraceFit:
    """`times` ascend. The rhythm is estimated only if the p-value is at most `level`."""
    present, middle = recorded(values), sqrt(shortest * longest)
    times, values = times[present], values[present]
    if len(times) < FEWEST_BINS:
        return TraceFit(np.nan)
    stretch = max(middle / 24, longest / 36)
    values = without_spikes(values)
    times, values = times[kept := lit(times, values)], values[kept]
    bins = binned(times, values, shortest)
    covered = np.minimum(np.diff(times), middle / 2).sum()
    if len(bins.times) < FEWEST_BINS or covered < FEWEST_CYCLES * middle:
        return TraceFit(np.nan)
    if np.ptp(bins.values) <= 1e-12 * np.abs(bins.values).max():
        return TraceFit(1.0)
    for last in (False, True):
        series = series_of(bins, level_of(bins, stretch))
        kernels, start = background(bins, series, stretch)
        null = reml(series.values, series.line, kernels, start)
        errors = np.abs(null.left_out_errors())
        # An outlier makes its neighbours look wrong too.
        beside = np.maximum(np.append(errors[1:], 0), np.append(0, errors[:-1]))
        outlying = (errors > OUTLIER_SD) & (errors > beside)
        if last or not outlying.any():
            break
        bins = bins.take(~outlying)
    found, p_value = Search(series, kernels, null, stretch).strongest(shortest, longest)
    if found.size < SMALLEST_WAVE:
        return TraceFit(1.0)
    return TraceFit(p_value, estimate(bins, series, found, stretch) if p_value <= level else None)
