"""A group taken at one time of day, beside controls: it lies along their cycle, or off it."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, softmax

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_difference, from_circle, to_circle
from circakit.timing.group_fits import UPPER, ClockAxes, Estimate, moderated_scatter
from circakit.timing.stopped import StoppedClocks

SHIFTS = np.arange(-DAY_H / 2, DAY_H / 2, 0.25)
STRENGTHS = np.arange(0.025, 2, 0.05)
# Equally likely values of a standard normal variable.
NORMAL_POINTS = ndtri((np.arange(5) + 0.5) / 5) / 0.876
# Most treatments leave a clock about as strong as it was; the rest may leave it at any strength.
UNCHANGED_SHARE, UNCHANGED_SD = 0.6, 0.15
# Of those, most leave it within a few hours. Otherwise a half turn would explain any stop.
NEAR_SHARE, NEAR_SD_H = 0.8, 4.0
# A treatment moves genes for other reasons too. How far shows off the plane of the cycle, and
# since genes move together it counts this many times within the plane.
SIDE_EFFECT_FACTOR = 2.0


class Anchor(NamedTuple):
    """How far the controls' clock is ahead of their times, and its strength; each with an SD."""

    shift_h: float
    shift_sd_h: float
    strength: float
    log_strength_sd: float


def beside_controls(
    axes: ClockAxes,
    group: tuple[Array, Array],
    controls: tuple[Array, Array],
    anchor: Anchor,
    stopped: StoppedClocks | None,
) -> tuple[Estimate, float]:
    """Each is profiles and their times.

    Also gives the group's squared distance from a known stop, over that from a running clock.
    """
    (own, times), (base, base_times) = [(axes.whitened(x), t) for x, t in (group, controls)]
    gap, plane = own.mean(axis=0) - base.mean(axis=0), axes.plane()
    residuals = []
    for levels, stated in ((own, times), (base, base_times)):
        rest = levels - anchor.strength * axes.at(stated + anchor.shift_h)
        residuals.append(rest - rest.mean(axis=0))
    within, df, share = np.vstack(residuals), len(own) + len(base) - 2, 1 / len(own) + 1 / len(base)
    leads = anchor.shift_h + anchor.shift_sd_h * NORMAL_POINTS
    gains = anchor.strength * np.exp(anchor.log_strength_sd * NORMAL_POINTS)
    start = _mean_wave(axes, leads, base_times)
    end = _mean_wave(axes, leads[:, None] + SHIFTS, times)

    by_chance = share * _off_plane(within, plane) / max(df, 1)
    side_effects = SIDE_EFFECT_FACTOR * max(_off_plane(gap, plane) - by_chance, 0)
    noise = share * moderated_scatter(within @ plane, df) + side_effects * np.eye(2)
    whiten = np.linalg.inv(np.linalg.cholesky(noise)).T
    # Axes: the controls' gain, their lead, the shift, the strength, and the plane.
    project = plane @ whiten
    moves = (end @ project)[:, :, None] * STRENGTHS[:, None] - (start @ project)[:, None, None]
    distances = ((gap @ project - np.multiply.outer(gains, moves)) ** 2).sum(axis=-1)
    tails = df + 3
    chances = softmax(_log_prior() - (tails + 2) / 2 * np.log1p(distances / tails))

    stop_ratio = np.inf
    if stopped is not None and len(stopped.known):
        known = stopped.known[:, axes.genes]
        known = (known - known.mean(axis=1, keepdims=True)) @ axes.whiten
        if_running = _least_distance(gap, end - start[:, None], gains)
        stop_ratio = _least_distance(gap, known - start[:, None], gains) / (if_running + 1e-9)
    return _summed_up(chances.sum(axis=(0, 1))), stop_ratio


def _log_prior() -> Array:
    """Shifts by strengths."""
    unchanged = softmax(-(((STRENGTHS - 1) / UNCHANGED_SD) ** 2) / 2)
    near = NEAR_SHARE * softmax(-((SHIFTS / NEAR_SD_H) ** 2) / 2) + (1 - NEAR_SHARE) / len(SHIFTS)
    anywhere = (1 - UNCHANGED_SHARE) / (len(SHIFTS) * len(STRENGTHS))
    return np.log(UNCHANGED_SHARE * np.outer(near, unchanged) + anywhere)


def _off_plane(rows: Array, plane: Array) -> float:
    """The sum of squares in each direction but the plane's two and the overall level."""
    return float(((rows**2).sum() - ((rows @ plane) ** 2).sum()) / (len(plane) - 3))


def _mean_wave(axes: ClockAxes, leads: Array, times: Array) -> Array:
    distinct, counts = np.unique(times, return_counts=True)
    return np.average(axes.at(leads[..., None] + distinct), axis=-2, weights=counts)


def _least_distance(gap: Array, moves: Array, gains: Array) -> float:
    return float(((gap - np.multiply.outer(gains, moves)) ** 2).sum(axis=-1).min())


def _summed_up(chances: Array) -> Estimate:
    """`chances` is shifts by strengths."""
    by_shift, levels = chances.sum(axis=1), [0.5, 1 - UPPER, UPPER]
    centre = float(circular_difference(from_circle((by_shift @ to_circle(SHIFTS))[None]), 0)[0])

    def quantiles(values: Array, weights: Array) -> Array:
        order = np.argsort(values)
        return np.interp(levels, np.cumsum(weights[order]) - weights[order] / 2, values[order])

    _, low, high = centre + quantiles(circular_difference(SHIFTS, centre), by_shift)
    return Estimate(centre, low, high, *quantiles(STRENGTHS, chances.sum(axis=0)))
