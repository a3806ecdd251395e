"""The linear model under `detect` and `compare`: generalised least squares for each row of a table.

A row's noise has the covariance  variance * (C + F'F).  C comes from the weights and the
correlation, and F holds terms with random coefficients, such as latent factors.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from circakit.stats.arrays import Array, row_blocks
from circakit.stats.correlation import Correlation, whiten
from circakit.stats.regression import regress

# On a fixed term, so that one which a row's gaps leave without values gets no weight.
FIXED_TERM_RIDGE = 1e-9


class LinearFit(NamedTuple):
    """A row for each row of the table. The coefficients are those of the terms asked for."""

    coefficients: Array
    unscaled_covariance: Array
    rss: Array  # With the penalty of the random terms.
    df: Array
    log_det: Array

    @property
    def variance(self) -> Array:
        return self.rss / np.maximum(self.df, 1)

    @property
    def log_likelihood(self) -> Array:
        """Restricted, with the variance integrated out."""
        return -(self.log_det + self.df * np.log(np.maximum(self.rss, 1e-300))) / 2


@dataclass(frozen=True)
class LinearModel:
    """`values` and `weights` are rows by samples, and both are 0 at a gap.

    `fixed` and `random` are terms by samples, and are in every fit. A random term's coefficient has
    the variance of the row's noise, so scale the term to give it another.
    """

    values: Array
    weights: Array
    fixed: Array
    random: Array
    correlation: Correlation | None = None

    @classmethod
    def of(cls, values: Array, fixed: Array, weights: Array | None = None) -> Self:
        """From values with NaN at their gaps, with independent noise."""
        present = ~np.isnan(values)
        weights = present * (1.0 if weights is None else weights)
        return cls(np.where(present, values, 0), weights, fixed, fixed[:0])

    def rows(self, chosen: Array | slice) -> Self:
        return replace(self, values=self.values[chosen], weights=self.weights[chosen])

    def samples(self, chosen: Array) -> Self:
        """Only these samples, in independent noise."""
        fixed = orthonormal_basis(self.fixed[:, chosen])
        return type(self)(self.values[:, chosen], self.weights[:, chosen], fixed, fixed[:0])

    def whitener(self) -> Array:
        """Times this matrix, a typical row with no gaps has white noise, but for the factors."""
        seen = (self.weights > 0).sum(axis=0)
        typical = np.where(seen, self.weights.sum(axis=0) / np.maximum(seen, 1), 1)
        return whiten(np.eye(len(seen))[None], typical[None], self.correlation)[0][0]

    def filled(self, terms: Array) -> Array:
        """The values, with each gap on its row's fit to the fixed terms and these."""
        if (self.weights > 0).all():
            return self.values
        terms = orthonormal_basis(np.vstack([self.fixed, terms]))
        fit = regress(self.values, terms, weights=self.weights, ridge=1e-4, intercept=False)
        return np.where(self.weights > 0, self.values, fit.coefficients @ terms)

    def fit(self, terms: Array, variances: Array | float = np.inf) -> LinearFit:
        """Add `terms`: (terms, samples), or (rows, terms, samples).

        A term with a finite entry in `variances` is random, with that multiple of the noise's.
        """
        width = terms.shape[-2] + len(self.fixed) + len(self.random)
        parts = [
            self.rows(rows)._fit(terms if terms.ndim == 2 else terms[rows], variances)
            for rows in row_blocks(max(len(self.values), 1), width * (width + terms.shape[-1]))
        ]
        return LinearFit(*map(np.concatenate, zip(*parts, strict=True)))

    def _fit(self, terms: Array, variances: Array | float) -> LinearFit:
        count, terms = terms.shape[-2], terms if terms.ndim == 3 else terms[None]
        others = np.vstack([self.fixed, self.random])
        design = np.hstack([terms, np.broadcast_to(others, (len(terms), *others.shape))])
        ridge = np.concatenate(
            [np.ones(count) / variances, np.zeros(len(self.fixed)), np.ones(len(self.random))]
        )
        values, weights, log_det = self.values, self.weights, np.zeros(1)
        if self.correlation is not None:
            weights = weights[:1] if (weights == weights[:1]).all() else weights
            design, log_det = whiten(design, weights, self.correlation)
            values, weights = (
                whiten(values[:, None], weights, self.correlation)[0][:, 0],
                weights > 0,
            )
        fit = regress(
            values, design, weights=1.0 * weights, ridge=ridge + FIXED_TERM_RIDGE, intercept=False
        )
        covariance = fit.unscaled_covariance
        rank = (
            (1 - FIXED_TERM_RIDGE * np.diagonal(covariance, 0, 1, 2)[:, ridge == 0])
            .sum(axis=1)
            .round()
        )
        return LinearFit(
            fit.coefficients[:, :count],
            np.broadcast_to(covariance[:, :count, :count], (len(values), count, count)),
            fit.rss + fit.coefficients**2 @ ridge,
            fit.n_obs - rank,
            np.broadcast_to(fit.log_det + log_det - np.log(ridge[ridge > 0]).sum(), len(values)),
        )


def orthonormal_basis(terms: Array, tolerance: float = 1e-8) -> Array:
    """Orthonormal rows that span `terms`, less directions weaker than `tolerance` of the first."""
    _, sizes, directions = np.linalg.svd(terms, full_matrices=False)
    return directions[sizes > tolerance * sizes.max(initial=0)]


def residualise(terms: Array, others: Array) -> Array:
    """The part of `terms` that `others` cannot fit."""
    basis = orthonormal_basis(others)
    return terms - terms @ basis.T @ basis
