"""How a library's depth changes the mean and the variance of log2(count / size factor + 1).

A shallow library's logs are noisier, and too low. If depth varies with time, that is a false
rhythm. The weights serve as voom's do (Law et al. 2014), but come from the negative binomial.
"""

import numpy as np
from scipy.special import gammaln, softmax

from circakit.stats.arrays import Array

# Mean counts are rounded to powers of this, so that rows of like mean share one calculation.
MEAN_COUNT_GRID_RATIO = 1.5
# Above this expected count, the delta method is as good as the sum over all possible counts.
DELTA_METHOD_COUNT = 50
LARGEST_COUNT_SUMMED = 600
DISPERSION_RANGE = (0.002, 0.5)


def log_count_bias_and_weights(values: Array, sizes: Array) -> tuple[Array, Array]:
    """Return each log count's bias and precision weight, both of shape (rows, samples).

    `values` (rows, samples) are log2(count / size factor + 1), and `sizes` (samples,) are the size
    factors. Counts are taken as negative binomial about their row's mean, so neither result depends
    on a row's pattern in time. In each row, the biases average 0 and the weights average 1.
    """
    counts = np.exp2(values) - 1
    means = np.maximum(np.nanmean(counts, axis=1), 1)
    dispersion = _common_dispersion(counts, means, sizes)

    # Past this mean, counting noise is under a twentieth of the dispersion, and little changes.
    capped_means = np.minimum(means, 20 / dispersion)
    powers = (np.log(capped_means) / np.log(MEAN_COUNT_GRID_RATIO)).round()
    grid_powers, grid_index = np.unique(powers, return_inverse=True)
    expected_log = np.empty((len(grid_powers), len(sizes)))
    variance = np.empty_like(expected_log)
    for index, power in enumerate(grid_powers):
        mean = MEAN_COUNT_GRID_RATIO**power
        expected_log[index], variance[index] = _log_count_moments(mean, sizes, dispersion)

    bias = expected_log - expected_log.mean(axis=1, keepdims=True)
    precision = 1 / variance
    weights = precision / precision.mean(axis=1, keepdims=True)
    return bias[grid_index], weights[grid_index]


def _common_dispersion(counts: Array, means: Array, size_factors: Array) -> float:
    """Estimate one dispersion for the table, by the method of moments on its higher rows."""
    poisson_part = np.mean(1 / size_factors) / means
    dispersions = np.nanvar(counts, axis=1) / means**2 - poisson_part
    return np.clip(np.median(dispersions[means >= np.median(means)]), *DISPERSION_RANGE)


def _log_count_moments(mean: float, size_factors: Array, dispersion: float) -> tuple[Array, Array]:
    """Return the mean and the variance of the log count in each sample, both (samples,)."""
    expected_counts = mean * size_factors

    # For low counts, sum over the negative binomial distribution: arrays are (samples, counts).
    counts = np.arange(LARGEST_COUNT_SUMMED)
    shape = 1 / dispersion
    log_p = np.log(expected_counts / (expected_counts + shape))[:, None]
    probabilities = softmax(gammaln(counts + shape) - gammaln(counts + 1) + counts * log_p, axis=1)
    logs = np.log2(counts / size_factors[:, None] + 1)
    summed_mean = (probabilities * logs).sum(axis=1)
    summed_variance = (probabilities * (logs - summed_mean[:, None]) ** 2).sum(axis=1)

    # For high counts, use the delta method.
    squared_cv = (1 / expected_counts + dispersion) * (mean / (mean + 1)) ** 2
    delta_mean = np.log2(mean + 1) - squared_cv / 2 / np.log(2)
    delta_variance = squared_cv / np.log(2) ** 2

    high = expected_counts > DELTA_METHOD_COUNT
    return np.where(high, delta_mean, summed_mean), np.where(high, delta_variance, summed_variance)
