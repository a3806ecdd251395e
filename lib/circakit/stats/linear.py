"""The linear model under `detect` and `compare`: generalised least squares for each row of a table.

A row's noise has the covariance  variance * (C + F'F).  The variance is the row's own. C comes
from the weights and the correlation. F holds terms with random coefficients, such as latent
factors. C is removed by whitening, and F is fitted with a ridge, as in Henderson's mixed model
equations.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from circakit.parallel import map_blocks
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.correlation import Correlation, whiten
from circakit.stats.regression import regress

# Missing values can leave a fixed term without data. This ridge gives it a coefficient of 0.
FIXED_TERM_RIDGE = 1e-9


class LinearFit(NamedTuple):
    """The fit of every row. Coefficients are kept only for the terms given to `LinearModel.fit`."""

    coefficients: Array  # (rows, terms)
    unscaled_covariance: Array  # (rows, terms, terms) Times `variance`, that of the coefficients.
    rss: Array  # (rows,) The residual sum of squares, plus the penalty on the random terms.
    df: Array  # (rows,) The values present, less the rank of the terms that are not random.
    log_det: Array  # (rows,) log |V| + log |X' inv(V) X|, where V is C + F'F and X is not random.

    @property
    def variance(self) -> Array:
        """The estimate of each row's noise variance."""
        return self.rss / np.maximum(self.df, 1)

    @property
    def log_likelihood(self) -> Array:
        """The restricted log likelihood, up to a constant, with the variance integrated out."""
        return -(self.log_det + self.df * np.log(np.maximum(self.rss, 1e-300))) / 2


@dataclass(frozen=True)
class LinearModel:
    """A table's values, their noise, and the terms that every fit to them includes.

    A random term's coefficient has the variance of the row's noise, so scale the term to give it
    another.
    """

    values: Array  # (rows, samples), with 0 where a value is missing.
    weights: Array  # (rows, samples) Relative precisions, with 0 where a value is missing.
    fixed: Array  # (terms, samples), such as the level and the covariates.
    random: Array  # (terms, samples), such as latent factors.
    correlation: Correlation | None = None  # None if the samples' noise is independent.

    @classmethod
    def from_values(cls, values: Array, fixed: Array, weights: Array | None = None) -> Self:
        """Make a model with independent noise and no random terms. NaN marks a missing value."""
        values = np.ascontiguousarray(values)  # Rows are picked often, so each is kept together.
        present = ~np.isnan(values)
        weights = np.ascontiguousarray(present * (1.0 if weights is None else weights))
        return cls(np.where(present, values, 0), weights, fixed, random=fixed[:0])

    @property
    def residual_df(self) -> Array:
        """Each row's number of values, less the rank of the fixed terms among them, (rows,)."""
        present = self.weights > 0
        df = np.full(len(present), present.shape[1] - len(orthonormal_basis(self.fixed)))
        gappy = np.flatnonzero(~present.all(axis=1))
        if gappy.size:
            plain = replace(self.rows(gappy), random=self.fixed[:0], correlation=None)
            df[gappy] = plain.fit(self.fixed[:0]).df
        return df

    def rows(self, chosen: Array | slice) -> Self:
        """Return the same model for only the `chosen` rows."""
        return replace(self, values=self.values[chosen], weights=self.weights[chosen])

    def samples(self, chosen: Array) -> Self:
        """Return a model of only the `chosen` samples, without correlation."""
        fixed = orthonormal_basis(self.fixed[:, chosen])
        values, weights = (array.take(chosen, axis=1) for array in (self.values, self.weights))
        return type(self)(values, weights, fixed, self.random[:, chosen])

    def impute(self, terms: Array) -> Array:
        """Return the values, with the missing ones imputed from the fixed terms and `terms`."""
        present = self.weights > 0
        if present.all():
            return self.values
        design = orthonormal_basis(np.vstack([self.fixed, terms]))
        fit = regress(self.values, design, weights=self.weights, ridge=1e-4, intercept=False)
        return np.where(present, self.values, fit.coefficients @ design)

    def fit(self, terms: Array, variances: Array | float = np.inf) -> LinearFit:
        """Fit every row with the model's own terms and `terms`, by generalised least squares.

        `terms` is (terms, samples), or (rows, terms, samples) if each row has its own. A term with
        a finite entry in `variances` is random, with that multiple of the noise's variance.
        """
        n_terms = terms.shape[-2] + len(self.fixed) + len(self.random)
        cells_per_row = n_terms * (n_terms + terms.shape[-1])

        def fit_block(block: slice) -> LinearFit:
            block_terms = terms[None] if terms.ndim == 2 else terms[block]
            return self.rows(block)._fit_block(block_terms, variances)

        fits = map_blocks(fit_block, row_blocks(max(len(self.values), 1), cells_per_row))
        return LinearFit(*(np.concatenate(field) for field in zip(*fits, strict=True)))

    def _fit_block(self, terms: Array, variances: Array | float) -> LinearFit:
        """Fit all the rows at once. `terms` is (1 or rows, terms, samples)."""
        n_rows = len(self.values)
        n_added = terms.shape[-2]
        model_terms = np.vstack([self.fixed, self.random])
        design = np.hstack([terms, np.broadcast_to(model_terms, (len(terms), *model_terms.shape))])
        # A ridge of 1 / v is a normal prior of variance v on a coefficient. Fixed terms have none.
        ridge = np.concatenate(
            [np.ones(n_added) / variances, np.zeros(len(self.fixed)), np.ones(len(self.random))]
        )

        values, design, weights, noise_log_det = self._decorrelate(design)
        fit = regress(
            values, design, weights=weights, ridge=ridge + FIXED_TERM_RIDGE, intercept=False
        )

        # A fixed term counts as 1 towards the rank if the data determine it, and as 0 if only the
        # tiny ridge does.
        covariance = fit.unscaled_covariance
        fixed_variances = np.diagonal(covariance, axis1=1, axis2=2)[:, ridge == 0]
        rank = (1 - FIXED_TERM_RIDGE * fixed_variances).sum(axis=1).round()
        log_det = fit.log_det + noise_log_det - np.log(ridge[ridge > 0]).sum()
        added_covariance = covariance[:, :n_added, :n_added]
        return LinearFit(
            coefficients=fit.coefficients[:, :n_added],
            unscaled_covariance=np.broadcast_to(added_covariance, (n_rows, n_added, n_added)),
            rss=fit.rss + fit.coefficients**2 @ ridge,
            df=fit.n_obs - rank,
            log_det=np.broadcast_to(log_det, n_rows),
        )

    def _decorrelate(self, design: Array) -> tuple[Array, Array, Array, Array]:
        """Return values, a design and weights for which weighted least squares is right.

        The fourth result is the log determinant of the covariance that whitening removed.
        """
        if self.correlation is None:
            return self.values, design, 1.0 * self.weights, np.zeros(1)
        weights = self.weights
        if (weights == weights[:1]).all():
            weights = weights[:1]  # The rows can then share one whitened design.
        white_design, log_det = whiten(design, weights, self.correlation)
        white_values, _ = whiten(self.values[:, None], weights, self.correlation)
        return white_values[:, 0], white_design, (weights > 0).astype(float), log_det


def orthonormal_basis(terms: Array, tolerance: float = 1e-8) -> Array:
    """Return orthonormal rows, (rank, samples), that span `terms` (terms, samples).

    A direction is dropped if its singular value is under `tolerance` times the largest.
    """
    _, singular_values, directions = np.linalg.svd(terms, full_matrices=False)
    return directions[singular_values > tolerance * singular_values.max(initial=0)]


def residualise(terms: Array, others: Array) -> Array:
    """Remove from each row of `terms` its least-squares fit on `others` (terms, samples)."""
    basis = orthonormal_basis(others)
    return terms - terms @ basis.T @ basis
