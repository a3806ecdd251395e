"""Weights that discount a series' outliers, and the prior cost of assuming them."""

from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array

# The prior odds that a series has an outlier, of a size that is uniform on a log scale.
ODDS = 0.06
SAMPLES_PER_OUTLIER, MOST_OUTLIERS = 16, 4
FURTHER_OUTLIER_T = 4.0
LOWEST_WEIGHT = 1e-4


class Fit(NamedTuple):
    residuals: Array
    leverages: Array
    log_size: Array


def weighted_fit(values: Array, weights: Array, regressors: Array) -> Fit:
    """Least squares on regressors (terms by samples) that all the rows share."""
    terms = len(regressors)
    products = (regressors[:, None] * regressors).reshape(terms**2, -1)
    own = weights[:1] if (weights == weights[0]).all() else weights
    gram = (own @ products.T).reshape(-1, terms, terms) + 1e-10 * np.eye(terms)
    inverse = np.linalg.inv(gram)
    coefficients = (inverse @ ((weights * values) @ regressors.T)[:, :, None])[:, :, 0]
    leverages = own * (inverse.reshape(len(own), -1) @ products)
    log_size = np.linalg.slogdet(gram)[1] - np.log(np.where(own > 0, own, 1)).sum(axis=1)
    return Fit((values - coefficients @ regressors) * (weights > 0), leverages, log_size)


def discount(values: Array, present: Array, regressors: Array) -> tuple[Array, Array]:
    """Weights that bring the worst samples in line with the rest, and their log prior odds.

    The worst sample is always discounted, and the others only if they stand far out.
    """
    weights, rows = present.astype(float), np.arange(len(values))
    count = present.sum(axis=1)
    freedom = count - len(regressors) - 1
    for turn in range(min(1 + values.shape[1] // SAMPLES_PER_OUTLIER, MOST_OUTLIERS)):
        own = weights[rows]
        residuals, leverages, _ = weighted_fit(values[rows], own, regressors)
        gains = np.where(own == 1, residuals**2 / np.maximum(1 - leverages, 0.05), 0)
        worst, gain = gains.argmax(axis=1), gains.max(axis=1)
        rest = ((own * residuals**2).sum(axis=1) - gain) / np.maximum(freedom[rows], 1)
        t_squared = gain / np.maximum(rest, 1e-12)
        chosen = (freedom[rows] > 2) & (t_squared > (FURTHER_OUTLIER_T**2 if turn else 1))
        rows = rows[chosen]
        weights[rows, worst[chosen]] = np.maximum(1 / t_squared[chosen], LOWEST_WEIGHT)
        if not rows.size:
            break
    outliers = np.maximum((present & (weights < 1)).sum(axis=1), 1)
    return weights, (outliers * np.log(ODDS / count)).astype(np.float32)
