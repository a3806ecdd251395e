"""Errors from the scatter between independent units, such as subjects, whatever they share within.

This is the cluster-robust variance, with each unit's part made unbiased (Bell and McCaffrey 2002).
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from circakit.stats.arrays import Array
from circakit.stats.linear import FIXED_TERM_RIDGE, orthonormal_basis
from circakit.stats.regression import Regression, regress

LEAST_LEFT = 0.01


class Clusters(NamedTuple):
    """Each sample's unit, out of `total`."""

    numbers: Array
    total: int

    def sums(self, values: Array) -> Array:
        """Over each unit's samples, which lie along the last axis."""
        places = np.arange(len(self.numbers))
        member = csr_array(
            (np.ones(len(places)), (self.numbers, places)), (self.total, len(places))
        )
        return (member @ values.reshape(-1, len(places)).T).T.reshape(
            *values.shape[:-1], self.total
        )

    def centred(self, values: Array, weights: Array) -> Array:
        """Less each unit's own mean."""
        means = self.sums(values * weights) / np.maximum(self.sums(weights), 1e-300)
        return values - means[..., self.numbers]


class ClusterInfluence(NamedTuple):
    """How each unit moves each estimate. The units lie along the last axis."""

    errors: Array  # From its residuals.
    variances: Array  # What it would add to the estimate's variance, in white noise of variance 1.
    expected: Array  # The mean square of `errors` in that noise: less, as the fit follows the unit.

    def along(self, gradient: Array) -> Self:
        """From (rows, terms, units) to those of one combination of the terms for each row."""
        terms = gradient.shape[1]
        return type(self)(
            *(
                np.einsum("rt,rtu->ru", gradient**power, own[:, :terms])
                for own, power in zip(self, (1, 2, 2), strict=True)
            )
        )

    @property
    def shares(self) -> Array:
        """Of the variance. A unit that is fitted exactly shows no error: the rest stand for it."""
        seen = self.variances * (self.expected > LEAST_LEFT * self.variances)
        return seen / (seen.sum(axis=-1, keepdims=True) + 1e-300)

    @property
    def unbiased(self) -> Array:
        """The errors, scaled so that their squares add up to the variance."""
        wanted = self.shares * self.variances.sum(axis=-1, keepdims=True)
        return self.errors * np.sqrt(wanted / np.maximum(self.expected, 1e-300))


def fit_with_influence(
    values: Array, design: Array, weights: Array, units: Clusters, terms: int
) -> tuple[Regression, ClusterInfluence]:
    """The fit, and the pulls on its first `terms`. The design is (1 or rows, terms, samples)."""
    fit = regress(values, design, weights=weights, ridge=FIXED_TERM_RIDGE, intercept=False)
    inverse = fit.unscaled_covariance
    reach = inverse[:, :terms] @ design
    influence = reach * fit.weights[:, None]
    variances = units.sums(influence * reach)
    moved = units.sums(influence[:, :, None] * design[:, None])
    expected = variances - (moved * (inverse[:, None] @ moved)).sum(axis=2)
    errors = units.sums(influence * np.nan_to_num(fit.residuals)[:, None])
    return fit, ClusterInfluence(*np.broadcast_arrays(errors, variances, expected))


class ClusterVariance(NamedTuple):
    """Of some contrasts between the groups' estimates."""

    errors: Array  # Rows by contrasts by units.
    df: Array

    @property
    def variance(self) -> Array:
        return (self.errors**2).sum(axis=(1, 2))

    @property
    def dimensions(self) -> Array:
        """How many independent contrasts they are worth (Box 1954)."""
        covariance = self.errors @ self.errors.transpose(0, 2, 1)
        return np.maximum(self.variance**2 / ((covariance**2).sum(axis=(1, 2)) + 1e-300), 1)


def cluster_robust_variance(groups: list[ClusterInfluence], contrasts: Array) -> ClusterVariance:
    """Of an orthonormal basis of `contrasts`. A unit may be in any number of the groups.

    The degrees of freedom are Welch's if no unit is in two groups, and those of a paired test if
    each is in all. A small group's variance is often too low by chance, so they are never taken to
    be more than equal noise would give.
    """
    basis = orthonormal_basis(contrasts)
    errors = np.stack([own.unbiased for own in groups], axis=1)
    totals = np.column_stack([own.variances.sum(axis=1) for own in groups])
    parts = np.stack(
        [own.shares * np.sqrt(own.variances / np.maximum(own.expected, 1e-100)) for own in groups],
        axis=1,
    )
    projection = basis.T @ basis
    overlap = parts @ parts.transpose(0, 2, 1) * projection**2
    df = [
        (own @ np.diag(projection)) ** 2 / (np.einsum("ri,rij,rj->r", own, overlap, own) + 1e-300)
        for own in (totals, (errors**2).sum(axis=2))
    ]
    return ClusterVariance(basis @ errors, np.maximum(np.minimum(*df), 1))
