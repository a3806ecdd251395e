"""Noise variances, steadied by those of the other rows (Smyth 2004, with a trend on the level)."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import digamma, fdtrc, polygamma

from circakit.stats.arrays import Array

# With fewer, the spread of the variances is too uncertain to set a prior by.
FEWEST_ROWS = 50
# More bins follow the trend more closely, and more rows in each make it less noisy.
ROWS_PER_BIN, MOST_BINS = 200, 30
# However alike the other rows are, a row's own noise keeps a say.
MOST_PRIOR_DF = 20.0
# A variance that the prior reaches this seldom is half taken out of its hands.
OUTLYING = 1e-3


class VariancePrior(NamedTuple):
    """Each row's scaled inverse chi-squared prior. With no degrees of freedom it says nothing."""

    variance: Array
    df: Array

    def moderate(self, variance: Array, df: Array) -> tuple[Array, Array]:
        """The posterior variances, and their degrees of freedom."""
        return (self.df * self.variance + df * variance) / (self.df + df), self.df + df

    def robust(self, variance: Array, df: Array) -> "VariancePrior":
        """A row far noisier than its like would get too small a variance, and so a false call."""
        ratio = variance / np.where(self.df > 0, self.variance, np.inf)
        tail = fdtrc(df, np.maximum(self.df, 1e-6), ratio)
        return VariancePrior(self.variance, self.df * tail / (tail + OUTLYING))


def variance_prior(
    variance: Array, df: Array, level: Array, most_df: float = MOST_PRIOR_DF
) -> VariancePrior:
    """By the moments of the log variances, as limma's `fitFDist`."""
    usable = variance > 0
    if usable.sum() < FEWEST_ROWS:
        return VariancePrior(*np.zeros((2, len(variance))))
    half = df[usable] / 2
    logs = np.log(variance[usable]) - digamma(half) + np.log(half)
    order = np.argsort(level[usable], kind="stable")
    bins = np.array_split(order, np.clip(len(order) // ROWS_PER_BIN, 1, MOST_BINS))
    trend = np.interp(
        level, [level[usable][own].mean() for own in bins], [logs[own].mean() for own in bins]
    )
    halves, counts = np.unique(half, return_counts=True)
    sampling = np.average(polygamma(1, halves), weights=counts)
    excess, prior_df = np.var(logs - trend[usable], ddof=len(bins)) - sampling, most_df
    if excess > polygamma(1, prior_df / 2):
        prior_df = brentq(lambda prior: polygamma(1, prior / 2) - excess, 1e-6, prior_df)
    scale = np.exp(trend + digamma(prior_df / 2) - np.log(prior_df / 2))
    return VariancePrior(scale, np.full(len(variance), prior_df))
