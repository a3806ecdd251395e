"""A series of any design, as a fixed number of inputs for the network."""

from typing import NamedTuple

import numpy as np

from circakit.rhythms.universal.bank import MODEL_PRIOR, averaged
from circakit.rhythms.universal.design import HARMONICS, Design
from circakit.rhythms.universal.estimates import Estimates, estimate
from circakit.rhythms.universal.weighing import Weighing
from circakit.stats.arrays import Array

AUTOCORRELATIONS = (0.5, 0.9)


class Description(NamedTuple):
    inputs: Array
    log_bayes_factor: Array  # Against a drift where the design can tell one, or else a constant.
    centrality: Array
    estimates: Estimates


def describe(values: Array, design: Design) -> Description:
    level, sloped = Weighing(values, design, False), Weighing(values, design, True)
    tested, estimates = (sloped if design.drifts else level), estimate(level, sloped)
    count = level.present.sum(axis=1)
    ratios = np.vstack(
        [
            *_bank_ratios(level),
            *_bank_ratios(sloped),
            tested.log_bayes_factor,
            (count - 2) * np.log(level.size / sloped.size),
            *_aperiodic_ratios(level),
        ]
    )
    described = [
        np.log(estimates.period) * 5,
        np.log(estimates.period_sd + 1e-3) + 3,
        np.log(estimates.peak_sd) + 3,
        *np.arcsinh(2 * estimates.shape.T),
    ]
    inputs = np.vstack([np.arcsinh(ratios / 3), *described, *_about_design(level.present, design)])
    return Description(
        inputs.T.astype(np.float32), tested.log_bayes_factor, level.centrality, estimates
    )


def _bank_ratios(weighing: Weighing) -> list[Array]:
    """Log likelihood ratios of groups of the bank's models, against the null."""
    design, ratios = weighing.design, [weighing.null_with_outliers - weighing.plain.null]
    for each, null in (
        (weighing.plain, weighing.plain.null),
        (weighing.robust, weighing.robust.null),
    ):
        for rhythm, against in ((each.rhythm, null), (each.rhythm_of_means, each.null_of_means)):
            top = rhythm.max(axis=2)
            by_period = np.exp(np.maximum(rhythm - top[:, :, None], -60))
            flat, central = (
                top + np.log(prior.astype(np.float32) @ by_period + 1e-30) - against
                for prior in (design.flat_prior, design.central_prior)
            )
            ratios += [*flat.reshape(-1, len(null)), averaged(central, MODEL_PRIOR)]
    plain, robust = weighing.rhythm
    return [*ratios, robust - plain, weighing.log_bayes_factor]


def _aperiodic_ratios(level: Weighing) -> list[Array]:
    """How the time points' means differ, and how well AR(1) explains them against white noise."""
    counts = level.design.by_time(level.present.astype(float))
    means, seen = level.design.by_time(level.values) / np.maximum(counts, 1), counts > 0
    n, k = counts.sum(axis=1), seen.sum(axis=1)
    between = (counts * means**2).sum(axis=1) + 1e-6
    log_f = np.log(between / (k - 1)) - np.log(
        (np.maximum(1 - between, 0) + 1e-6) / np.maximum(n - k, 1)
    )
    ratios = [3 * np.where(n > k, log_f, 0), np.where(n > k, log_f, 0) * np.sqrt(k * (n - k) / n)]

    slots = np.arange(seen.shape[1])
    latest = np.maximum.accumulate(np.where(seen, slots, -1), axis=1)
    before = np.pad(latest[:, :-1], ((0, 0), (1, 0)), constant_values=-1)
    earlier = np.take_along_axis(means, np.maximum(before, 0), axis=1)

    def likelihood(autocorrelation: float) -> Array:
        carried = np.where(
            seen & (before >= 0), (autocorrelation**slots)[slots - np.maximum(before, 0)], 0
        )
        precision = seen / (1 - carried**2)
        y, one = means - carried * earlier, 1 - carried
        yy, y1, ones = ((precision * a * b).sum(axis=1) for a, b in ((y, y), (y, one), (one, one)))
        squares = np.maximum(yy - y1**2 / ones, 1e-6)
        return -(np.log1p(-(carried**2)).sum(axis=1) + np.log(ones) + (k - 1) * np.log(squares)) / 2

    white = likelihood(0)
    return ratios + [likelihood(each) - white for each in AUTOCORRELATIONS]


def _about_design(present: Array, design: Design) -> list[Array]:
    counts = design.by_time(present.astype(float))
    n, k = counts.sum(axis=1), (counts > 0).sum(axis=1)
    harmonics = np.exp(2j * np.pi * np.arange(1, 2 * HARMONICS + 1) * design.cycles[:, None])
    whole = [
        np.log(np.clip(np.ptp(design.cycles), 0.5, 10)),
        float(design.drifts),
        min(3 * np.log(design.periods.longest / design.periods.shortest), 3),
    ]
    lopsided = np.abs(counts @ harmonics).T / n
    return [
        np.log(np.minimum(n, 400)) - 3,
        np.log(k) - 2.5,
        np.log(n / k),
        *lopsided,
        *np.outer(whole, np.ones(len(n))),
    ]
