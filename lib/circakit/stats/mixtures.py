"""The shares of a mixture whose components are known."""

import numpy as np

from circakit.stats.arrays import Array

# The prior shares count for this many rows, so a small table hardly moves them.
PRIOR_ROWS = 20
ROUNDS = 60


def component_posteriors(log_likelihoods: Array, shares: Array) -> Array:
    """Each row's chance of each component. The components lie along the first axis."""
    joint = np.exp(log_likelihoods - log_likelihoods.max(axis=0)) * shares[:, None]
    return joint / joint.sum(axis=0)


def fit_mixture_weights(log_likelihoods: Array, prior: Array) -> Array:
    """By expectation and maximisation, with a Dirichlet prior."""
    likelihoods, shares = np.exp(log_likelihoods - log_likelihoods.max(axis=0)), prior
    for _ in range(ROUNDS):
        counts = shares * (likelihoods @ (1 / (shares @ likelihoods))) + PRIOR_ROWS * prior
        shares = counts / counts.sum()
    return shares
