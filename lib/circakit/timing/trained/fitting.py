"""Fitting a clock, and calibrating its margins of error on held-out groups of samples."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from circakit.progress import track
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_distance, from_circle, to_circle
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress
from circakit.timing.stamps import STUDY_MARGIN_H, TIME_COVERAGE
from circakit.timing.trained.grouping import Grouping
from circakit.timing.trained.model import SHORTEST_RADIUS, FacePoints, TrainedClock
from circakit.timing.trained.ridge import LinearMap, add_noise_floor, fit_ridges

# A sample is unlike the training samples if its misfit is this many times their 95th percentile.
MISFIT_OVER_PERCENTILE = 2
# The least radius is one that this share of samples with no rhythm would pass, unless that would
# cost more than this share of those with one.
FLAT_SAMPLES_PASSED, RHYTHMIC_SAMPLES_LOST = 0.001, 0.05


class HeldOutTimes(NamedTuple):
    """Each sample's time from a clock, and from a plain ridge, that never saw its group."""

    clock: Array
    ridge: Array


def fit_calibrated_clock(
    logs: Array, features: Array, hours: Array, grouping: Grouping
) -> tuple[TrainedClock, HeldOutTimes]:
    """Fit a clock to `logs` (samples, features), and set its limits by nested cross-validation.

    The whole method, with its choices of features and penalties, is run without each fold of
    `grouping`. The held-out errors give conformal intervals (Lei et al. 2018).
    """
    columns = np.empty((len(FacePoints._fields), len(logs)))
    ridge_time = np.empty(len(logs))
    groups = grouping.tuning_groups
    for held_out, kept in track(grouping.folds(), "Leaving groups out"):
        test = logs[held_out]
        clock, used, plain = _fit_clock(logs[kept], features, hours[kept], groups[kept])
        # With one time left out, the mean of the rest lies opposite it, and noise would do worse
        # than a guess. So the predictions are moved back to the mean of all the times.
        lean = clock.offset - to_circle(hours).mean(axis=0)
        located = clock.locate(test[:, used])
        moved = located.radius[:, None] * to_circle(located.time) - lean
        columns[:, held_out] = located._replace(time=from_circle(moved))
        filled = np.where(np.isnan(test), plain.centre, test)
        ridge_time[held_out] = from_circle(plain.predict(filled) - lean)
    points = FacePoints(*columns)

    clock, _, _ = _fit_clock(logs, features, hours, groups)
    clock = replace(
        clock,
        widening=_conformal_quantile(points, hours),
        worst_misfit=float(MISFIT_OVER_PERCENTILE * np.quantile(points.misfit, 0.95)),
        study_margin_h=STUDY_MARGIN_H,
        least_radius=_least_radius(points, hours),
    )
    return clock, HeldOutTimes(points.time, ridge_time)


def _fit_clock(
    logs: Array, features: Array, hours: Array, groups: Array
) -> tuple[TrainedClock, Array, LinearMap]:
    """Return a clock without limits, the columns of `logs` that it uses, and the plain ridge."""
    gaps = np.isnan(logs)
    if gaps.any():
        means = np.nansum(logs, axis=0) / np.maximum((~gaps).sum(axis=0), 1)
        logs = np.where(gaps, means, logs)
    if len(set(groups.tolist())) == 1:
        groups = np.arange(len(groups))  # One group cannot be left out, so single samples are.
    ensemble, plain = fit_ridges(logs, hours, groups)

    used = np.flatnonzero(ensemble.weights.any(axis=1))
    used_logs = logs[:, used]
    cosinor = regress(used_logs.T, cosine_design(hours, DAY_H))
    clock = TrainedClock(
        features=features[used],
        centre=ensemble.centre[used],
        waves=cosinor.coefficients,
        noise=add_noise_floor(np.sqrt(cosinor.rss / np.maximum(cosinor.df_residual, 1))),
        lowest=used_logs.min(axis=0),
        weights=ensemble.weights[used],
        offset=ensemble.offset,
    )
    return clock, used, plain


def _conformal_quantile(points: FacePoints, hours: Array) -> float:
    """Return the value of error times radius that 90% of new samples should stay under."""
    errors = circular_distance(points.time, hours)
    scores = np.sort(errors * np.maximum(points.radius, SHORTEST_RADIUS))
    # The rank counts the new sample among the others, which matters when they are few.
    rank = min(math.ceil(TIME_COVERAGE * (len(scores) + 1)), len(scores))
    return float(scores[rank - 1])


def _least_radius(points: FacePoints, hours: Array) -> float:
    """Return the radius that parts samples with a rhythm from those without: at least half way.

    Noise moves a sample along the circle as much as it moves a flat one from the centre, whose
    radius then has a Rayleigh distribution.
    """
    along_circle = points.radius * np.sin(math.tau * (points.time - hours) / DAY_H)
    reach_of_noise = np.sqrt(-2 * np.log(FLAT_SAMPLES_PASSED) * np.mean(along_circle**2))
    lowest, median = np.quantile(points.radius, [RHYTHMIC_SAMPLES_LOST, 0.5])
    return float(max(median / 2, min(reach_of_noise, lowest)))
