"""The likelihood ratio under the priors that make BioCycle_Gauss.

By the Neyman-Pearson lemma no detector can rank that set's series better, so it is the limit that
the detectors are measured against.
"""

import numpy as np
from scipy.special import gammainc, logsumexp, ndtr

from circakit.research.signals.gaussian import draw_prior
from circakit.rhythms.biocycle.signals import AMPLITUDE_RANGE, OFFSET_RANGE
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.replicates import replicate_means

# The periodic prior has four parameters to integrate over, and the aperiodic one two.
PERIODIC_DRAWS, APERIODIC_DRAWS = 2048, 128


def log_likelihood_ratio(
    values: Array, times: Array, periods: PeriodRange, rng: np.random.Generator
) -> Array:
    """Compute the log odds of the periodic prior for each row of `values` (rows, samples).

    Every time must have the same number of replicates.
    """
    hours = np.unique(times) - times[0]
    periodic = draw_prior(hours, PERIODIC_DRAWS, periodic=True, rng=rng, periods=periods)
    aperiodic = draw_prior(hours, APERIODIC_DRAWS, periodic=False, rng=rng, periods=periods)
    if_periodic = log_evidence(values, times, periodic.kernels, periodic.noise_sd)
    if_aperiodic = log_evidence(values, times, aperiodic.kernels, aperiodic.noise_sd)
    return if_periodic - if_aperiodic


def log_evidence(values: Array, times: Array, kernels: Array, noise_sd: Array) -> Array:
    """Compute the log marginal likelihood of each row of `values`, up to a constant.

    A row is an offset plus a scale times a noisy Gaussian process. The offset and the scale are
    integrated over their uniform priors in closed form. The rest is a Monte Carlo mean over
    `kernels` (draws, times, times) and `noise_sd` (draws,).
    """
    # The replicates' means follow the process, and their scatter is noise alone.
    means, distinct = replicate_means(values, times)
    n_samples, n_times = len(times), len(distinct)
    within_ss = (values**2).sum(axis=1) - n_samples / n_times * (means**2).sum(axis=1)
    covariance = kernels + (noise_sd**2 * n_times / n_samples)[:, None, None] * np.eye(n_times)

    # Generalised least squares for the offset. With y the means, y'Py is the residual sum of
    # squares, where P is `residual_precision`.
    precision = np.linalg.inv(covariance)
    row_sums = precision.sum(axis=2)
    offset_precision = row_sums.sum(axis=1)
    residual_precision = (
        precision - row_sums[:, :, None] * row_sums[:, None, :] / offset_precision[:, None, None]
    )
    log_det = (
        np.linalg.slogdet(covariance)[1]
        + np.log(offset_precision)
        + 2 * (n_samples - n_times) * np.log(noise_sd)
    )

    evidence = []
    for rows in row_blocks(len(values), len(kernels), cells=200_000):
        y = means[rows]
        # Flattened, the quadratic forms of all the rows and draws are one matrix product.
        outer_products = (y[:, :, None] * y[:, None]).reshape(len(y), -1)
        rss = outer_products @ residual_precision.reshape(-1, n_times * n_times).T
        rss += within_ss[rows, None] / noise_sd**2
        offset = y @ row_sums.T / offset_precision
        # Integrate over any scale and offset, then keep the share that their priors allow.
        log_unbounded = -(log_det + (n_samples - 2) * np.log(rss)) / 2
        scale_share = _probability_scale_in_range(rss, n_samples)
        offset_share = _probability_offset_in_range(offset, rss, offset_precision, n_samples)
        evidence.append(logsumexp(log_unbounded, b=scale_share * offset_share + 1e-300, axis=1))
    return np.concatenate(evidence) - np.log(len(kernels))


def _probability_scale_in_range(rss: Array, n_samples: int) -> Array:
    """Give the posterior probability, under a flat prior, that the scale is within its range."""
    smallest, largest = AMPLITUDE_RANGE
    above_smallest = gammainc(n_samples / 2 - 1, rss / (2 * smallest**2))
    above_largest = gammainc(n_samples / 2 - 1, rss / (2 * largest**2))
    return np.maximum(above_smallest - above_largest, 0)


def _probability_offset_in_range(
    offset: Array, rss: Array, offset_precision: Array, n_samples: int
) -> Array:
    """Give the same probability for the offset.

    It is taken at the likeliest scale, which is the one approximation besides the draws.
    """
    scale = np.clip(np.sqrt(rss / (n_samples - 1)), *AMPLITUDE_RANGE)
    standard_error = scale / np.sqrt(offset_precision)
    lowest, highest = OFFSET_RANGE
    return ndtr((highest - offset) / standard_error) - ndtr((lowest - offset) / standard_error)
