"""Confidence bands of the fitted cosines, for figures."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from circakit.rhythms.conditions import Condition
from circakit.rhythms.result import Curves
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design, cosine_wave

COVERAGE = 0.9
BAND_POINTS_PER_CYCLE = 40
FEWEST_BAND_POINTS, MOST_BAND_POINTS = 200, 2000


class ConfidenceBand(NamedTuple):
    """The bands about one condition's curves. A row's margin of error is `error[row] * shape`."""

    grid: Array  # (points,) The hours at which the band is drawn.
    shape: Array  # (points,) The curve's standard error, for noise of standard deviation 1.
    error: Array  # (rows,) The noise's standard deviation, times the t quantile.


def confidence_band(condition: Condition, curves: Curves, cycle: float) -> ConfidenceBand:
    """Compute pointwise 90% least-squares bands from each row's residuals about its curve.

    The period is held at `cycle`, so that all the rows' bands have one shape.
    """
    times = condition.times
    n_points = BAND_POINTS_PER_CYCLE * np.ptp(times) / cycle
    n_points = int(np.clip(n_points, FEWEST_BAND_POINTS, MOST_BAND_POINTS))
    grid = np.linspace(times[0], times[-1], n_points)

    drift = bool(np.nan_to_num(curves.slope).any())
    design = cosine_design(times - times.mean(), cycle, intercept=True, drift=drift)
    grid_design = cosine_design(grid - times.mean(), cycle, intercept=True, drift=drift)
    unscaled_covariance = np.linalg.pinv(design @ design.T)
    shape = np.sqrt(np.einsum("ag,ab,bg->g", grid_design, unscaled_covariance, grid_design))

    fitted = curves.level[:, None] + curves.slope[:, None] * times
    fitted += curves.amplitude[:, None] * cosine_wave(times, curves.period, curves.peak)
    residuals = condition.values - fitted
    n_values = (~np.isnan(residuals)).sum(axis=1)
    df = np.where(n_values > len(design), n_values - len(design), np.nan)
    # `shape` is for a complete row, so one with missing values is widened in proportion.
    variance = np.nansum(residuals**2, axis=1) / df * len(times) / np.maximum(n_values, 1)
    return ConfidenceBand(grid, shape, stdtrit(df, (1 + COVERAGE) / 2) * np.sqrt(variance))
