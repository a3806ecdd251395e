"""Empirical Bayes moderation of each row's noise variance by those of the other rows.

This is limma's method (Smyth 2004), with a prior that follows the row's level. Arrays are (rows,).
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.optimize import brentq
from scipy.special import digamma, fdtrc, polygamma

from circakit.stats.arrays import Array

# The trend on the level is a polynomial of this degree. Its ridge flattens it in a small table.
TREND_DEGREE, TREND_RIDGE = 5, 20.0
# Added to the log variances' sum of squares, so that a few rows which agree by chance do not make
# a confident prior.
PRIOR_SUM_OF_SQUARES = 4.0
# However alike the other rows are, a row's own variance keeps some weight.
MOST_PRIOR_DF = 20.0
# A row whose variance has this upper-tail probability keeps half of the prior's degrees of freedom.
OUTLYING = 1e-3


class VariancePrior(NamedTuple):
    """A scaled inverse chi-squared prior on each row's variance. With a `df` of 0 it is flat."""

    variance: Array
    df: Array

    def moderate(self, variance: Array, df: Array) -> tuple[Array, Array]:
        """Shrink each variance towards the prior, and return it with its degrees of freedom."""
        return (self.df * self.variance + df * variance) / (self.df + df), self.df + df

    def weaken_for_outliers(self, variance: Array, df: Array) -> "VariancePrior":
        """Weaken the prior of each row that is far noisier than the prior allows.

        Such a row would otherwise get too small a variance, and so a false call.
        """
        ratio = variance / np.where(self.df > 0, self.variance, np.inf)
        tail = fdtrc(df, np.maximum(self.df, 1e-6), ratio)
        return VariancePrior(self.variance, self.df * tail / (tail + OUTLYING))


def fit_variance_prior(
    variance: Array, df: Array, level: Array, most_df: float = MOST_PRIOR_DF
) -> VariancePrior:
    """Estimate the prior from the moments of the log variances, as limma's `fitFDist` does.

    `variance` has `df` degrees of freedom, and a row with a variance of 0 has no say. The prior's
    scale follows a smooth trend on `level`, and its degrees of freedom are at most `most_df`. It
    gains strength gradually from the second row on.
    """
    usable = variance > 0
    if usable.sum() < 2:
        return VariancePrior(*np.zeros((2, len(variance))))
    # The special functions are slow, and most rows have the same degrees of freedom.
    half_df, index = np.unique(df[usable] / 2, return_inverse=True)
    logs = np.log(variance[usable]) - (digamma(half_df) - np.log(half_df))[index]
    trend = _trend_on_level(logs, level, usable)

    # What the log variances scatter by, beyond their sampling error, is the prior's own spread.
    scatter = (((logs - trend[usable]) ** 2).sum() + PRIOR_SUM_OF_SQUARES) / (len(logs) - 1)
    excess = scatter - polygamma(1, half_df)[index].mean()
    prior_df = most_df
    if excess > polygamma(1, most_df / 2):
        prior_df = brentq(lambda prior: polygamma(1, prior / 2) - excess, 1e-6, most_df)
    scale = np.exp(trend + digamma(prior_df / 2) - np.log(prior_df / 2))
    return VariancePrior(scale, np.full(len(variance), prior_df))


def _trend_on_level(log_variances: Array, level: Array, usable: Array) -> Array:
    """Regress the usable rows' log variances on their level, and give the trend at every row."""
    # Squashing keeps an extreme row from bending the curve. The noise is in the divisor, since
    # levels that differ by less than that are no basis for a trend.
    spread = np.sqrt(level[usable].var() + np.exp(log_variances.mean()))
    squashed = np.tanh((level - level[usable].mean()) / (1.5 * spread))
    basis = legvander(squashed, TREND_DEGREE)[:, 1:]
    basis -= basis[usable].mean(axis=0)
    gram = basis[usable].T @ basis[usable] + TREND_RIDGE * np.eye(TREND_DEGREE)
    return log_variances.mean() + basis @ np.linalg.solve(gram, log_variances @ basis[usable])
