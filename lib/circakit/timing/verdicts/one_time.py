"""The shift and the strength of a group taken at one time of day, beside controls.

The data are one vector: the group's mean profile less the controls'. A shift moves the group along
the controls' cycle, and damping moves it towards the centre. The posterior of the two is computed
on a grid, and averaged over what is uncertain about the controls' own clock.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, softmax

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_difference, from_circle, to_circle
from circakit.timing.shipped.stopped import StoppedClocks
from circakit.timing.verdicts.axes import (
    UPPER_QUANTILE,
    ClockAxes,
    ShiftAndStrength,
    moderate_covariance,
)

SHIFT_GRID = np.arange(-DAY_H / 2, DAY_H / 2, 0.25)
STRENGTH_GRID = np.arange(0.025, 2, 0.05)
# Five equally likely values of a standard normal variable, scaled to a standard deviation of 1.
NORMAL_POINTS = ndtri((np.arange(5) + 0.5) / 5) / 0.876
# Most treatments leave a clock about as strong as it was; the rest may leave it at any strength.
UNCHANGED_SHARE = 0.6
UNCHANGED_STRENGTH_SD = 0.15
# Of the first kind, most leave it within a few hours. Otherwise a half turn would explain any stop.
SMALL_SHIFT_SHARE = 0.8
SMALL_SHIFT_SD_H = 4.0
# A treatment moves genes for other reasons too. How far shows off the plane of the cycle, and
# since genes move together it counts this many times within the plane.
SIDE_EFFECT_FACTOR = 2.0


class ControlClock(NamedTuple):
    """How far the controls' clock is ahead of their times, and its strength, each with an SD."""

    shift_h: float
    shift_sd_h: float
    strength: float
    log_strength_sd: float


class TimedProfiles(NamedTuple):
    """A group's samples, with their stated times."""

    profiles: Array  # (samples, genes)
    times: Array  # (samples,), or one time for them all.


def fit_beside_controls(
    axes: ClockAxes,
    group: TimedProfiles,
    controls: TimedProfiles,
    control_clock: ControlClock,
    stopped: StoppedClocks | None,
) -> tuple[ShiftAndStrength, float]:
    """Estimate a group's shift and strength against its controls, and how like a stop it looks.

    The second result is the group's squared distance from the nearest known stopped clock, over
    that from the nearest running one. It is infinite if the model knows no stopped clock.
    """
    group_levels = axes.whiten(group.profiles)
    control_levels = axes.whiten(controls.profiles)
    difference = group_levels.mean(axis=0) - control_levels.mean(axis=0)
    noise, df = _covariance_of_difference(
        axes,
        difference,
        _residuals(axes, group_levels, group.times, control_clock),
        _residuals(axes, control_levels, controls.times, control_clock),
    )

    # The controls' own clock may have any of these shifts ("leads") and strengths ("gains").
    leads = control_clock.shift_h + control_clock.shift_sd_h * NORMAL_POINTS
    gains = control_clock.strength * np.exp(control_clock.log_strength_sd * NORMAL_POINTS)
    # The expected mean profiles: (leads, genes) and (leads, shifts, genes).
    control_means = _mean_rhythm(axes, leads, controls.times)
    group_means = _mean_rhythm(axes, leads[:, None] + SHIFT_GRID, group.times)

    # The likelihood is a bivariate Student t, in the plane of the cycle.
    to_plane = axes.cycle_plane() @ np.linalg.inv(np.linalg.cholesky(noise)).T
    group_points = (group_means @ to_plane)[:, :, None] * STRENGTH_GRID[:, None]
    control_points = (control_means @ to_plane)[:, None, None]
    expected = group_points - control_points  # (leads, shifts, strengths, 2)
    distances = _squared_distances(difference @ to_plane, expected, gains)
    student_df = df + 3
    posterior = softmax(_log_prior() - (student_df + 2) / 2 * np.log1p(distances / student_df))
    estimate = _summarise_grid(posterior.sum(axis=(0, 1)))

    if stopped is None or not len(stopped.known):
        return estimate, np.inf
    stops = stopped.known[:, axes.genes]
    stops = (stops - stops.mean(axis=1, keepdims=True)) @ axes.whitening
    from_stop = _squared_distances(difference, stops - control_means[:, None], gains).min()
    from_running = _squared_distances(difference, group_means - control_means[:, None], gains).min()
    return estimate, float(from_stop / (from_running + 1e-9))


def _residuals(axes: ClockAxes, levels: Array, times: Array, clock: ControlClock) -> Array:
    """Subtract from one group's whitened levels the controls' rhythm, and then the group's mean."""
    residuals = levels - clock.strength * axes.rhythm_at(times + clock.shift_h)
    return residuals - residuals.mean(axis=0)


def _covariance_of_difference(
    axes: ClockAxes, difference: Array, group_residuals: Array, control_residuals: Array
) -> tuple[Array, int]:
    """Return the (2, 2) covariance of the difference in the plane, and the residual df.

    It is the pooled sampling covariance, plus the treatment's effects on other things than the
    clock. Those are measured off the plane, as the difference's mean square in excess of chance.
    """
    plane = axes.cycle_plane()
    residuals = np.vstack([group_residuals, control_residuals])
    df = len(residuals) - 2
    sampling_factor = 1 / len(group_residuals) + 1 / len(control_residuals)
    by_chance = sampling_factor * _squares_off_plane(residuals, plane) / max(df, 1)
    side_effects = SIDE_EFFECT_FACTOR * max(_squares_off_plane(difference, plane) - by_chance, 0)
    sampling = sampling_factor * moderate_covariance(residuals @ plane, df)
    return sampling + side_effects * np.eye(2), df


def _squares_off_plane(vectors: Array, plane: Array) -> float:
    """Return the sum of squares per direction, other than the plane's and the overall level's."""
    return float(((vectors**2).sum() - ((vectors @ plane) ** 2).sum()) / (len(plane) - 3))


def _mean_rhythm(axes: ClockAxes, shifts: Array, times: Array) -> Array:
    """Average the rhythm over a group's `times`, for each of `shifts`. Genes are the last axis."""
    distinct, counts = np.unique(times, return_counts=True)
    return np.average(axes.rhythm_at(shifts[..., None] + distinct), axis=-2, weights=counts)


def _squared_distances(observed: Array, expected: Array, gains: Array) -> Array:
    """Measure one vector against each of `expected` times each gain, along a new first axis."""
    return ((observed - np.multiply.outer(gains, expected)) ** 2).sum(axis=-1)


def _log_prior() -> Array:
    """Return the log prior probabilities, as (shifts, strengths)."""
    near_one = softmax(-(((STRENGTH_GRID - 1) / UNCHANGED_STRENGTH_SD) ** 2) / 2)
    near_zero = softmax(-((SHIFT_GRID / SMALL_SHIFT_SD_H) ** 2) / 2)
    by_shift = SMALL_SHIFT_SHARE * near_zero + (1 - SMALL_SHIFT_SHARE) / len(SHIFT_GRID)
    uniform = (1 - UNCHANGED_SHARE) / (len(SHIFT_GRID) * len(STRENGTH_GRID))
    return np.log(UNCHANGED_SHARE * np.outer(by_shift, near_one) + uniform)


def _summarise_grid(posterior: Array) -> ShiftAndStrength:
    """Reduce a posterior (shifts, strengths) to a circular mean shift and a median strength."""
    by_shift = posterior.sum(axis=1)
    mean_point = by_shift @ to_circle(SHIFT_GRID)
    shift = float(circular_difference(from_circle(mean_point[None]), 0)[0])
    _, low, high = shift + _median_and_interval(circular_difference(SHIFT_GRID, shift), by_shift)
    strengths = _median_and_interval(STRENGTH_GRID, posterior.sum(axis=0))
    return ShiftAndStrength(shift, low, high, *strengths)


def _median_and_interval(values: Array, probabilities: Array) -> Array:
    """Return the median of a distribution on a grid, and the ends of its central 90% interval."""
    order = np.argsort(values)
    cumulative = np.cumsum(probabilities[order]) - probabilities[order] / 2
    return np.interp([0.5, 1 - UPPER_QUANTILE, UPPER_QUANTILE], cumulative, values[order])
