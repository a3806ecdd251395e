"""The likelihood ratio under BioCycle_Gauss's own priors, which no detector can beat."""

import numpy as np
from scipy.special import gammainc, logsumexp, ndtr

from circakit.research.signals.gaussian import draw_prior
from circakit.research.signals.signals import AMPLITUDE_RANGE, OFFSET_RANGE
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.replicates import replicate_means

# The periodic prior has four parameters, and the aperiodic one two.
PERIODIC_DRAWS, APERIODIC_DRAWS = 2048, 128


def log_likelihood_ratio(
    values: Array, times: Array, periods: PeriodRange, rng: np.random.Generator
) -> Array:
    """Averages over draws of the kernel's parameters. Every time has the same replicates."""
    t = np.unique(times) - times[0]
    periodic = draw_prior(t, PERIODIC_DRAWS, True, rng, periods)[:2]
    aperiodic = draw_prior(t, APERIODIC_DRAWS, False, rng, periods)[:2]
    return log_evidence(values, times, *periodic) - log_evidence(values, times, *aperiodic)


def log_evidence(values: Array, times: Array, kernels: Array, noise_sd: Array) -> Array:
    """Up to a constant, with the uniform offset and scale integrated out."""
    means, distinct = replicate_means(values, times)
    n, k = len(times), len(distinct)
    within = (values**2).sum(axis=1) - n / k * (means**2).sum(axis=1)
    covariance = kernels + (noise_sd**2 * k / n)[:, None, None] * np.eye(k)
    precision = np.linalg.inv(covariance)
    row_sums = precision.sum(axis=2)
    weight = row_sums.sum(axis=1)
    projected = precision - row_sums[:, :, None] * row_sums[:, None, :] / weight[:, None, None]
    log_det = np.linalg.slogdet(covariance)[1] + np.log(weight) + 2 * (n - k) * np.log(noise_sd)
    evidence = []
    for rows in row_blocks(len(values), len(kernels), cells=200_000):
        y = means[rows]
        rss = (y[:, :, None] * y[:, None]).reshape(len(y), -1) @ projected.reshape(-1, k * k).T
        rss += within[rows, None] / noise_sd**2
        inside = _scale_in_range(rss, n) * _offset_in_range(y @ row_sums.T / weight, rss, weight, n)
        evidence.append(
            logsumexp(-(log_det + (n - 2) * np.log(rss)) / 2, b=inside + 1e-300, axis=1)
        )
    return np.concatenate(evidence) - np.log(len(kernels))


def _scale_in_range(rss: Array, n: int) -> Array:
    small, large = (gammainc(n / 2 - 1, rss / (2 * scale**2)) for scale in AMPLITUDE_RANGE)
    return np.maximum(small - large, 0)


def _offset_in_range(offset: Array, rss: Array, weight: Array, n: int) -> Array:
    """Taken at the likeliest scale, which is the one approximation besides the draws."""
    error = np.clip(np.sqrt(rss / (n - 1)), *AMPLITUDE_RANGE) / np.sqrt(weight)
    low, high = (ndtr((edge - offset) / error) for edge in OFFSET_RANGE)
    return high - low
