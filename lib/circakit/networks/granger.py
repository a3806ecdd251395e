"""Granger causality for every ordered pair, from one factorisation of a vector autoregression.

This is not `regress`, whose ridge would hide cells that repeat one another: the Cholesky factor's
diagonal shows them. The group LASSO also reuses the products.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import fdtrc

from circakit.stats.arrays import Array, z_scores

LAGS = 5  # The paper's.
# A regressor of unit SD is collinear if the earlier ones leave less of it than this.
LEAST_OWN_SD = 1e-5


@dataclass(frozen=True)
class Autoregression:
    """Regressors are ordered by cell and then lag, centred (for the intercept) and scaled."""

    lags: int
    gram: Array
    products: Array  # Regressors by target cells.
    inverse_gram: Array
    coefficients: Array
    noise_variance: Array
    df_residual: int

    @classmethod
    def fit(cls, series: Array, lags: int = LAGS) -> Self:
        """`series` is frames by cells. Raises LinAlgError if cells repeat one another."""
        scaled = z_scores(series.T).T
        past = np.stack([scaled[lags - lag : -lag] for lag in range(1, lags + 1)], axis=2)
        past = past.reshape(len(past), -1)
        past, now = past - past.mean(axis=0), scaled[lags:] - scaled[lags:].mean(axis=0)
        gram, products = past.T @ past, past.T @ now
        factor = cho_factor(gram)
        if np.diag(factor[0]).min() < LEAST_OWN_SD * np.sqrt(len(now)):
            raise np.linalg.LinAlgError("the regressors are collinear")
        inverse = cho_solve(factor, np.eye(len(gram)))
        coefficients, df_residual = inverse @ products, len(now) - len(gram) - 1
        variance = ((now - past @ coefficients) ** 2).sum(axis=0) / df_residual
        return cls(lags, gram, products, inverse, coefficients, variance, df_residual)

    def f_statistics(self, coefficients: Array) -> Array:
        """[source, target]: Wald's F for a source's lags, with the least-squares covariance.

        For the least-squares coefficients this is the F of the nested models in Algorithm 1.
        """
        cells = len(self.gram) // self.lags
        each = np.arange(cells)
        blocks = self.inverse_gram.reshape(cells, self.lags, cells, self.lags)[each, :, each]
        groups = coefficients.reshape(cells, self.lags, cells)
        wald = (groups * np.linalg.solve(blocks, groups)).sum(axis=1)
        return wald / (self.lags * self.noise_variance)

    def p_values(self, f_statistics: Array) -> Array:
        return fdtrc(self.lags, self.df_residual, f_statistics)
