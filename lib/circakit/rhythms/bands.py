"""Confidence bands of the fitted cosines, for figures."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from circakit.rhythms.conditions import Condition
from circakit.rhythms.result import Curves
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design, cosine_wave

COVERAGE = 0.9
POINTS_PER_CYCLE, FEWEST_POINTS, MOST_POINTS = 40, 200, 2000


class Band(NamedTuple):
    """At each time of `grid`, a row's band reaches `error * shape` each way."""

    grid: Array
    shape: Array
    error: Array


def confidence_band(condition: Condition, curves: Curves, cycle: float) -> Band:
    """Pointwise, from each row's own residuals, with the period held at the cycle."""
    times, drift = condition.times, bool(np.nan_to_num(curves.slope).any())
    points = np.clip(POINTS_PER_CYCLE * np.ptp(times) / cycle, FEWEST_POINTS, MOST_POINTS)
    grid = np.linspace(times[0], times[-1], int(points))
    design, drawn = (
        cosine_design(own - times.mean(), cycle, intercept=True, drift=drift)
        for own in (times, grid)
    )
    shape = np.sqrt(np.einsum("ag,ab,bg->g", drawn, np.linalg.pinv(design @ design.T), drawn))
    fitted = curves.level[:, None] + curves.slope[:, None] * times
    fitted += curves.amplitude[:, None] * cosine_wave(times, curves.period, curves.peak)
    residuals = condition.values - fitted
    count = (~np.isnan(residuals)).sum(axis=1)
    df = np.where(count > len(design), count - len(design), np.nan)
    variance = np.nansum(residuals**2, axis=1) / df * len(times) / np.maximum(count, 1)
    return Band(grid, shape, stdtrit(df, (1 + COVERAGE) / 2) * np.sqrt(variance))
