"""The peak of a loess curve, as R finds it with the defaults of `loess` and of `optimize`.

MetaCycle reports it as Lomb-Scargle's phase. R fits one series at a time, which takes minutes for
a test set, so both steps are done here for all rows at once.
"""

from collections.abc import Callable

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from circakit.stats.arrays import Array

# R's defaults: the share of the points in a local fit, and of those in a cell of its k-d tree.
SPAN, CELL = 0.75, 0.2
TOLERANCE = np.finfo(float).eps ** 0.25
GOLDEN_SHARE = (3 - np.sqrt(5)) / 2


def loess_peak(values: Array, times: Array) -> tuple[Array, Array]:
    """Give the time and the height of a local maximum of each row's loess curve.

    `values` is (rows, times), without gaps, and the times are distinct and rising.
    """
    weights_at = _loess_weights(times)

    def height(at: Array) -> Array:
        return (weights_at(at) * values).sum(axis=1)

    first, last = np.full((2, len(values)), times[[0, -1], None])
    peak = _brent_minimum(lambda at: -height(at), first, last)
    return peak, height(peak)


def _loess_weights(times: Array) -> CubicHermiteSpline:
    """Make the function from a time to the weight that each value has in the curve there.

    R fits a local quadratic only at the vertices of a k-d tree, and joins their levels and slopes
    by cubics. Both steps are linear in the values.
    """
    margin = 0.005 * np.ptp(times)
    inner = _tree_splits(times, int(len(times) * SPAN * CELL))
    vertices = np.array([times[0] - margin, *inner, times[-1] + margin])
    levels, slopes = np.empty((2, len(vertices), len(times)))
    for index, vertex in enumerate(vertices):
        distance = np.abs(times - vertex)
        radius = np.sort(distance)[int(len(times) * SPAN) - 1]
        root_tricube = np.maximum(1 - (distance / radius) ** 3, 0) ** 1.5
        design = np.vander(times - vertex, 3, increasing=True) * root_tricube[:, None]
        levels[index], slopes[index], _ = np.linalg.pinv(design) * root_tricube
    return CubicHermiteSpline(vertices, levels, slopes)


def _tree_splits(times: Array, most_in_cell: int) -> list[float]:
    """List in order the times at which to halve the points, until each cell has few enough."""
    if len(times) <= most_in_cell:
        return []
    if len(times) == 1:
        return [times[0]]
    half = (len(times) + 1) // 2
    left, right = _tree_splits(times[:half], most_in_cell), _tree_splits(times[half:], most_in_cell)
    return sorted({*left, times[half - 1], *right})


def _brent_minimum(function: Callable[[Array], Array], low: Array, high: Array) -> Array:
    """Find a local minimum for each row, by Brent's golden sections and parabolic steps.

    Which minimum is found depends on the exact steps. SciPy takes the same ones in `fminbound`,
    but only for one function at a time.
    """
    best = second = third = low + GOLDEN_SHARE * (high - low)
    f_best = f_second = f_third = function(best)
    step = step_before = np.zeros_like(best)
    while True:
        middle = (low + high) / 2
        least_step = np.sqrt(np.finfo(float).eps) * np.abs(best) + TOLERANCE / 3
        searching = np.abs(best - middle) > 2 * least_step - (high - low) / 2
        if not searching.any():
            return best

        # The step to the vertex of the parabola through the three best points.
        r, q = (best - second) * (f_best - f_third), (best - third) * (f_best - f_second)
        with np.errstate(divide="ignore", invalid="ignore"):
            to_vertex = ((best - second) * r - (best - third) * q) / (2 * (q - r))
        vertex = best + to_vertex
        parabolic = (np.abs(step_before) > least_step) & (low < vertex) & (vertex < high)
        parabolic &= np.abs(to_vertex) < np.abs(step_before) / 2
        near_end = np.minimum(vertex - low, high - vertex) < 2 * least_step
        to_vertex = np.where(near_end, np.where(best < middle, least_step, -least_step), to_vertex)
        larger_part = np.where(best < middle, high, low) - best
        step_before = np.where(parabolic, step, larger_part)
        step = np.where(parabolic, to_vertex, GOLDEN_SHARE * larger_part)

        trial = best + np.where(step > 0, 1, -1) * np.maximum(np.abs(step), least_step)
        f_trial = function(trial)
        is_best = searching & (f_trial <= f_best)
        is_second = ~is_best & ((f_trial <= f_second) | (second == best))
        is_third = (f_trial <= f_third) | (third == best) | (third == second)
        new_end = np.where(is_best, best, trial)
        moves_low = (trial < best) != is_best
        low = np.where(searching & moves_low, new_end, low)
        high = np.where(searching & ~moves_low, new_end, high)

        ranks = [is_best | is_second, is_third]
        third = np.select(ranks, [second, trial], third)
        f_third = np.select(ranks, [f_second, f_trial], f_third)
        second = np.select([is_best, is_second], [best, trial], second)
        f_second = np.select([is_best, is_second], [f_best, f_trial], f_second)
        best, f_best = np.where(is_best, trial, best), np.where(is_best, f_trial, f_best)
