"""Where each sample lies on a clock face, by cross-validation against the other samples' rhythms.

Rows are z-scores, and times are in cycles from the middle of the study.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import fdtri

from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import Regression, regress

# Added to each row's residual variance, so that no row rules by fitting exactly.
LEAST_VARIANCE = 0.01
# A tissue has a few dozen clear rhythms; more add noise. Each fold picks its own from a shortlist.
CLEAREST, SHORTLIST = 60, 300
# A row's weight falls to nothing as its F test's p-value rises to this.
WEAKEST_P = 0.005
# Principal components of the residuals, which take up subjects, batches and tissue make-up.
FACTORS = 8
# Leave-one-out in most studies, and still linear in the number of samples in long ones.
FOLDS = 24
# A sample is a suspect if less than this much of it points to its label, as at 4 h in 24.
AGREEMENT = 0.5
# Suspects are moved in this many steps, worst first, as a bad sample drags good ones with it.
STEPS = 3
# Among fewer times any order is a rhythm; among more, the search for suspects finds a swapped one.
FEWEST_TIMES, MOST_TIMES = 6, 12
# Real studies with right labels gain up to 0.2 in clarity from the best exchange of times.
CLEARER = 0.25
# Rhythms are in step if, across their common phase, their mean t squared is under this (noise
# gives 1), and the table's second pattern is under this share of its first, beyond the noise.
IN_STEP_T2, IN_STEP_SHARE = 3.0, 0.15


class Placement(NamedTuple):
    """An entry for each sample."""

    position: Array  # Complex: near exp(2 pi i t) for a sample taken at time t.
    variance: Array  # Of either coordinate, were the rows' noise independent.
    misfit: Array  # The weighted mean square of its residuals at that position.
    suspect: Array


def place_samples(values: Array, cycles: Array, drift: bool) -> Placement:
    """Refit with suspects moved to their best times, up to a third of the samples."""
    design = cosine_design(cycles, 1, drift=drift)
    labelled, suspect = design[-2:].copy(), np.zeros(len(cycles), dtype=bool)
    for step in range(1, STEPS + 2):
        position, variance, misfit = _cross_validate(values, design)
        agreement = (position * labelled).sum(axis=0)
        most = -(-(len(cycles) // 3) * min(step, STEPS) // STEPS)
        before, suspect = suspect, agreement < min(AGREEMENT, np.sort(agreement)[most])
        if (suspect == before).all():
            break
        best = cosine_design(np.arctan2(position[1], position[0]), 2 * np.pi)
        design[-2:] = np.where(suspect, best, labelled)
    return Placement(position[0] + 1j * position[1], variance, misfit, suspect)


def in_step(values: Array, cycles: Array, drift: bool) -> bool:
    """Whether the rhythms share one phase, as replicate wells do. One phase makes no clock face."""
    fit = regress(values, cosine_design(cycles, 1, drift=drift))
    waves = fit.coefficients[rows := np.argsort(-_f_statistics(fit))[:CLEAREST], -2:]
    across = np.linalg.eigh(waves.T @ waves)[1][:, 0]
    errors = fit.unscaled_covariance[:, -2:, -2:] @ across @ across * fit.rss / fit.df_residual
    if np.mean((waves @ across) ** 2 / (errors[rows] + 1e-12)) > IN_STEP_T2:
        return False
    # A swap can hide the second phase from the fit, but not from patterns, which need no labels.
    patterns = np.linalg.svdvals(values[:: -(-len(values) // SHORTLIST)]) ** 2
    first, second = patterns[:2] - np.median(patterns)
    return bool(second < IN_STEP_SHARE * first)


def clearest_labellings(values: Array, labellings: list[Array], drift: bool) -> list[Array]:
    """The first, unless others fit far better: then the best of them, and any that tie with it."""
    scores = np.array([_clarity(values, cycles, drift) for cycles in labellings])
    # A log ratio of sums of squares varies by chance as 1 / its degrees of freedom.
    if scores.max() - scores[0] < max(CLEARER, 4 / (values.shape[1] - 3)):
        return labellings[:1]
    return [labellings[at] for at in np.flatnonzero(np.isclose(scores, scores.max()))]


def exchanges(cycles: Array, least_gap: float) -> list[Array]:
    """The times with each pair of whole time points swapped, which no one sample would betray."""
    distinct = np.unique(cycles)
    pairs = combinations(distinct, 2) if FEWEST_TIMES <= len(distinct) <= MOST_TIMES else ()
    return [
        np.select([cycles == a, cycles == b], [b, a], cycles)
        for a, b in pairs
        if circular_distance(a, b, 1) >= least_gap - 1e-9
    ]


def _clarity(values: Array, cycles: Array, drift: bool) -> float:
    """The mean log ratio by which a cosine cuts the residuals of the rows that it fits best."""
    fit = regress(values, cosine_design(cycles, 1, drift=drift))
    gains = np.log1p(2 * _f_statistics(fit) / fit.df_residual)
    return float(np.sort(gains)[-CLEAREST // 2 :].mean())


def _cross_validate(values: Array, design: Array) -> tuple[Array, Array, Array]:
    values = values[np.argsort(-_f_statistics(regress(values, design)))[:SHORTLIST]]
    count = values.shape[1]
    position, variance, misfit = np.empty((2, count)), np.empty(count), np.empty(count)
    for fold in range(min(count, FOLDS)):
        held = np.arange(count) % FOLDS == fold
        trained = regress(values[:, ~held], design[:, ~held])
        trend = trained.intercept[:, None] + trained.coefficients[:, :-2] @ design[:-2, held]
        fit = _inverse_regression(values[:, held] - trend, trained)
        position[:, held] = fit.coefficients[:, :2].T
        variance[held] = np.trace(fit.unscaled_covariance[:, :2, :2], axis1=1, axis2=2) / 2
        misfit[held] = fit.rss / np.maximum(fit.weights.sum(axis=1), 1e-9)
    return position, variance, misfit


def _inverse_regression(values: Array, trained: Regression) -> Regression:
    """Fit each column with the rows' cosine and sine coefficients, and with factors of noise."""
    f = _f_statistics(trained)
    rows = np.argsort(-f)[:CLEAREST]
    critical = fdtri(2, trained.df_residual[rows], 1 - WEAKEST_P)
    # The 1e-3 leaves a direction to go by when a swap has spoilt every row.
    weights = (1 - critical / np.maximum(f[rows], critical) + 1e-3) / _variances(trained)[rows]
    scaled = np.nan_to_num(trained.residuals[rows]) * np.sqrt(weights)[:, None]
    variances, axes = np.linalg.eigh(scaled @ scaled.T / scaled.shape[1])
    loadings = (axes * np.sqrt(np.abs(variances) / weights[:, None])).T[-FACTORS:]
    design = np.vstack([trained.coefficients[rows, -2:].T, loadings])
    # Coordinates and factor scores are all about 1 in size, which a ridge of 1 says.
    return regress(values[rows].T, design, weights=weights, ridge=1, intercept=False)


def _f_statistics(fit: Regression) -> Array:
    """Of the cosine and the sine together, beyond any drift."""
    waves, precision = fit.coefficients[:, -2:], np.linalg.inv(fit.unscaled_covariance[:, -2:, -2:])
    return ((waves[:, None] @ precision)[:, 0] * waves).sum(axis=1) / 2 / _variances(fit)


def _variances(fit: Regression) -> Array:
    return fit.rss / fit.df_residual + LEAST_VARIANCE
