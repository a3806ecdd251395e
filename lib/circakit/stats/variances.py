"""Empirical Bayes moderation of each row's noise variance by those of the other rows.

This is limma's method (Smyth 2004), with a prior that follows the row's level. Arrays are (rows,).
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import digamma, fdtrc, polygamma

from circakit.stats.arrays import Array

# With fewer, the spread of the variances is too uncertain to set a prior by.
FEWEST_ROWS_FOR_PRIOR = 50
# More bins follow the trend more closely, and more rows in each make it less noisy.
ROWS_PER_BIN, MOST_BINS = 200, 30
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

    `variance` has `df` degrees of freedom. The prior's scale follows `level`, by interpolation
    between bins of rows, and its degrees of freedom are at most `most_df`.
    """
    usable = variance > 0
    if usable.sum() < FEWEST_ROWS_FOR_PRIOR:
        return VariancePrior(*np.zeros((2, len(variance))))
    half_df = df[usable] / 2
    logs = np.log(variance[usable]) - digamma(half_df) + np.log(half_df)
    order = np.argsort(level[usable], kind="stable")
    bins = np.array_split(order, np.clip(len(order) // ROWS_PER_BIN, 1, MOST_BINS))
    trend = np.interp(
        level, [level[usable][rows].mean() for rows in bins], [logs[rows].mean() for rows in bins]
    )
    distinct_half_df, counts = np.unique(half_df, return_counts=True)
    sampling_variance = np.average(polygamma(1, distinct_half_df), weights=counts)
    excess, prior_df = np.var(logs - trend[usable], ddof=len(bins)) - sampling_variance, most_df
    if excess > polygamma(1, prior_df / 2):
        prior_df = brentq(lambda prior: polygamma(1, prior / 2) - excess, 1e-6, prior_df)
    scale = np.exp(trend + digamma(prior_df / 2) - np.log(prior_df / 2))
    return VariancePrior(scale, np.full(len(variance), prior_df))
