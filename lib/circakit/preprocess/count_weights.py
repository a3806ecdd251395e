"""How a library's depth moves the mean and the variance of log2(count / size + 1)."""

import numpy as np
from scipy.special import gammaln, softmax

from circakit.stats.arrays import Array

# Rows are pooled by their mean count, in steps of this factor, so that they can share their work.
STEP = 1.5
# From this expected count, the first terms of a series are as good as the sum over all counts.
MANY, LARGEST_SUMMED = 50, 600
DISPERSIONS = (0.002, 0.5)


def log_count_bias_and_weights(values: Array, sizes: Array) -> tuple[Array, Array]:
    """Each value's bias and weight, for negative-binomial counts about their row's mean.

    A shallow library's logs are noisier, and too low: if depth varies with time, that is a false
    rhythm. Neither answer depends on a row's pattern in time, so neither can make one.
    """
    counts = np.exp2(values) - 1
    means = np.maximum(np.nanmean(counts, axis=1), 1)
    excess = np.nanvar(counts, axis=1) / means**2 - np.mean(1 / sizes) / means
    dispersion = np.clip(np.median(excess[means >= np.median(means)]), *DISPERSIONS)
    steps = np.log(np.minimum(means, 20 / dispersion)) / np.log(STEP)
    levels, which = np.unique(steps.round(), return_inverse=True)
    centre, variance = np.array(
        [_moments(STEP**each, sizes, dispersion) for each in levels]
    ).swapaxes(0, 1)
    weights = 1 / variance
    bias = centre - centre.mean(axis=1, keepdims=True)
    return bias[which], (weights / weights.mean(axis=1, keepdims=True))[which]


def _moments(mean: float, sizes: Array, dispersion: float) -> tuple[Array, Array]:
    """In each library."""
    expected, counts, shape = mean * sizes, np.arange(LARGEST_SUMMED), 1 / dispersion
    odds = np.log(expected / (expected + shape))[:, None]
    chances = softmax(gammaln(counts + shape) - gammaln(counts + 1) + counts * odds, axis=1)
    logs = np.log2(counts / sizes[:, None] + 1)
    centre = (chances * logs).sum(axis=1)
    variance = (chances * (logs - centre[:, None]) ** 2).sum(axis=1)
    relative = (1 / expected + dispersion) * (mean / (mean + 1)) ** 2
    many = expected > MANY
    return (
        np.where(many, np.log2(mean + 1) - relative / 2 / np.log(2), centre),
        np.where(many, relative / np.log(2) ** 2, variance),
    )
