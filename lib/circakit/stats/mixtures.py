"""Finite mixtures whose components are known, and whose weights are to be estimated."""

import numpy as np

from circakit.stats.arrays import Array

# The prior weights count for this many rows, so a small table hardly moves them.
MIXTURE_PRIOR_ROWS = 20
MIXTURE_EM_ITERATIONS = 30


def component_posteriors(log_likelihoods: Array, shares: Array) -> Array:
    """Return the posterior probability of each component for each row, by Bayes' rule.

    `log_likelihoods` and the result are (components, rows). `shares` (components,) are the
    mixture's weights.
    """
    joint = np.exp(log_likelihoods - log_likelihoods.max(axis=0)) * shares[:, None]
    return joint / joint.sum(axis=0)


def fit_mixture_weights(log_likelihoods: Array, prior: Array, row_weights: Array) -> Array:
    """Estimate the share of the rows in each component, by EM (Dempster et al. 1977).

    `log_likelihoods` is (components, rows). `prior` (components,) sums to 1, and is both the start
    and the mode of a Dirichlet prior. Each row counts by its entry in `row_weights` (rows,).
    """
    likelihoods = np.exp(log_likelihoods - log_likelihoods.max(axis=0))
    shares = prior
    for _ in range(MIXTURE_EM_ITERATIONS):
        row_likelihoods = shares @ likelihoods
        expected_rows = shares * (likelihoods @ (row_weights / row_likelihoods))
        counts = expected_rows + MIXTURE_PRIOR_ROWS * prior
        shares = counts / counts.sum()
    return shares
