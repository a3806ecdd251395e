"""Noise variances, steadied by those of the other rows (Smyth 2004, with a trend on the level)."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import digamma, polygamma

from circakit.stats.arrays import Array

FEWEST_ROWS = 50
ROWS_PER_BIN, MOST_BINS = 200, 30
# However alike the other rows are, a row's own noise keeps a say.
MOST_PRIOR_FREEDOM = 20.0


def moderated(
    variance: Array, freedom: Array, level: Array, conditions: int
) -> tuple[Array, Array]:
    """One condition's variances and their degrees of freedom.

    A gene is noisy in every condition or in none, so the conditions share the prior's weight.
    """
    usable = variance > 0
    if usable.sum() < FEWEST_ROWS:
        return variance, freedom
    half = freedom[usable] / 2
    logs = np.log(variance[usable]) - digamma(half) + np.log(half)
    order = np.argsort(level[usable], kind="stable")
    bins = np.array_split(order, np.clip(len(order) // ROWS_PER_BIN, 1, MOST_BINS))
    trend = np.interp(
        level, [level[usable][own].mean() for own in bins], [logs[own].mean() for own in bins]
    )
    excess = np.var(logs - trend[usable], ddof=len(bins)) - polygamma(1, half).mean()
    weight = MOST_PRIOR_FREEDOM
    if excess > polygamma(1, weight / 2):
        weight = brentq(lambda prior: polygamma(1, prior / 2) - excess, 1e-6, weight)
    prior, share = np.exp(trend + digamma(weight / 2) - np.log(weight / 2)), weight / conditions
    return (share * prior + freedom * variance) / (share + freedom), freedom + share
