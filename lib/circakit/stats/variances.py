"""Noise variances, steadied by those of the other rows (Smyth 2004, with a trend on the level)."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import digamma, polygamma

from circakit.stats.arrays import Array

# With fewer, the spread of the variances is too uncertain to set a prior by.
FEWEST_ROWS = 50
# More bins follow the trend more closely, and more rows in each make it less noisy.
ROWS_PER_BIN, MOST_BINS = 200, 30
# However alike the other rows are, a row's own noise keeps a say.
MOST_PRIOR_DF = 20.0


def moderated(variance: Array, df: Array, level: Array, conditions: int) -> tuple[Array, Array]:
    """One condition's variances and their degrees of freedom.

    A gene is noisy in every condition or in none, so the conditions share the prior's weight.
    """
    usable = variance > 0
    if usable.sum() < FEWEST_ROWS:
        return variance, df
    half = df[usable] / 2
    logs = np.log(variance[usable]) - digamma(half) + np.log(half)
    order = np.argsort(level[usable], kind="stable")
    bins = np.array_split(order, np.clip(len(order) // ROWS_PER_BIN, 1, MOST_BINS))
    trend = np.interp(
        level, [level[usable][own].mean() for own in bins], [logs[own].mean() for own in bins]
    )
    excess = np.var(logs - trend[usable], ddof=len(bins)) - polygamma(1, half).mean()
    prior_df = MOST_PRIOR_DF
    if excess > polygamma(1, prior_df / 2):
        prior_df = brentq(lambda prior: polygamma(1, prior / 2) - excess, 1e-6, prior_df)
    prior, share = (
        np.exp(trend + digamma(prior_df / 2) - np.log(prior_df / 2)),
        prior_df / conditions,
    )
    return (share * prior + df * variance) / (share + df), df + share
