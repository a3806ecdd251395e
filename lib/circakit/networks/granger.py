"""Granger causality for every ordered pair, from one factorisation of a vector autoregression.

This does not use `stats.regression`, whose small ridge would hide cells that repeat one another:
the Cholesky factor's diagonal shows them. The group LASSO also reuses the cross-products.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import fdtrc

from circakit.stats.arrays import Array, z_scores

LAGS = 5  # As in Pourzanjani et al. 2015.
# A regressor of unit SD is collinear if the earlier ones leave it a residual SD below this.
COLLINEAR_SD = 1e-5


@dataclass(frozen=True)
class Autoregression:
    """The least-squares fit of each cell's series, Y, on the recent past of all the cells, X.

    The regressors are ordered by cell, and then by lag. Every series is standardised, and centring
    stands in for the intercept.
    """

    lags: int
    gram: Array  # (regressors, regressors) X'X.
    products: Array  # (regressors, targets) X'Y.
    inverse_gram: Array
    coefficients: Array  # (regressors, targets)
    noise_variance: Array  # (targets,)
    df_residual: int

    @classmethod
    def fit(cls, series: Array, lags: int = LAGS) -> Self:
        """Fit `series` (frames, cells). Raises LinAlgError if cells repeat one another."""
        scaled = z_scores(series.T).T
        past = np.stack([scaled[lags - lag : -lag] for lag in range(1, lags + 1)], axis=2)
        past = past.reshape(len(past), -1)
        past = past - past.mean(axis=0)
        present = scaled[lags:] - scaled[lags:].mean(axis=0)

        gram = past.T @ past
        products = past.T @ present
        factor, is_lower = cho_factor(gram)
        if np.diag(factor).min() < COLLINEAR_SD * np.sqrt(len(present)):
            raise np.linalg.LinAlgError("the regressors are collinear")
        inverse_gram = cho_solve((factor, is_lower), np.eye(len(gram)))
        coefficients = inverse_gram @ products
        df_residual = len(present) - len(gram) - 1
        noise_variance = ((present - past @ coefficients) ** 2).sum(axis=0) / df_residual
        return cls(lags, gram, products, inverse_gram, coefficients, noise_variance, df_residual)

    def f_statistics(self, coefficients: Array) -> Array:
        """Give Wald's F for all of a source's lags in a target's equation, as (sources, targets).

        The covariance is that of least squares, whatever estimated `coefficients`. For the
        least-squares ones, this is the F of the nested models in the paper's Algorithm 1.
        """
        n_cells = len(self.gram) // self.lags
        cells = np.arange(n_cells)
        # (sources, lags, lags): each source's block on the diagonal.
        blocks = self.inverse_gram.reshape(n_cells, self.lags, n_cells, self.lags)[cells, :, cells]
        by_source = coefficients.reshape(n_cells, self.lags, n_cells)
        wald = (by_source * np.linalg.solve(blocks, by_source)).sum(axis=1)
        return wald / (self.lags * self.noise_variance)

    def p_values(self, f_statistics: Array) -> Array:
        """Give the upper tail of the F distribution at each statistic."""
        return fdtrc(self.lags, self.df_residual, f_statistics)
