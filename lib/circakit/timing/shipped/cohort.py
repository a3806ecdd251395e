"""Reading a cohort: samples of one tissue, collected around the clock.

Such samples show their own baseline, rhythm and noise. These and the samples' times are estimated
in turn, for a few rounds, in the manner of an EM algorithm. `profiles` is (samples, genes).
"""

import numpy as np

from circakit.stats.arrays import Array, row_means
from circakit.timing.shipped.mixture import HOURLY_DESIGN, UNKNOWN_TISSUE, LogLikelihoods, Mixture

# The rounds that fit the baseline and the times. Each costs a pass over the samples.
BASELINE_ROUNDS = 3
# Those that refit the rhythm and the noise. Many would let the times drift from the model's.
ADAPTATION_ROUNDS = 2
# Taken off the log odds of a clock: mice of one time differ a little in phase, which can pass for a
# faint rhythm.
COHORT_LOG_ODDS_PENALTY = 2.0
# The model's noise counts as this many of the cohort's own samples.
PRIOR_COHORT_SAMPLES = 20
# However large the cohort, the model keeps this share, since only it ties the cycle to the hour.
LEAST_PRIOR_SHARE = 0.2
# The model's rhythm counts for more than its noise, since the times are only estimated. Its second
# harmonic counts most.
RHYTHM_RIDGE = np.diag([1.5, 1.5, 6, 6])
# A sample's rhythm may be weaker or stronger than its cohort's, by these factors.
SAMPLE_GAINS = (0.5, 0.85, 1.15, 1.5)


def cohort_log_likelihoods(
    mixture: Mixture, profiles: Array, tissue: str | None = None
) -> LogLikelihoods:
    """Score each sample at every time of day, after adapting the model to the whole cohort."""
    mixture = mixture.of_tissue(tissue or UNKNOWN_TISSUE)
    unadapted = _fit_baseline(mixture, profiles)
    # This is judged before the model adapts, or noise would pass for a rhythm. The samples share
    # one clock, or one time of day, so they share one value.
    log_odds = np.mean(unadapted.evidence - unadapted.without_clock) - COHORT_LOG_ODDS_PENALTY
    adapted = _adapt_to_cohort(mixture, profiles, unadapted)
    return LogLikelihoods(adapted.by_hour, adapted.evidence - log_odds, unadapted.misfit)


def _fit_baseline(mixture: Mixture, profiles: Array) -> LogLikelihoods:
    """Score the samples about their own baseline, with the model's rhythm and noise.

    The baseline is their mean, less the rhythm at their likely times. That second part matters
    when the samples cover the day unevenly.
    """
    rhythm = mixture.rhythm.mean(axis=0)
    expected_rhythm = np.zeros(profiles.shape)
    for _ in range(BASELINE_ROUNDS):
        likelihoods = mixture.log_likelihoods(profiles - _gene_means(profiles - expected_rhythm))
        expected_rhythm = likelihoods.posterior @ HOURLY_DESIGN @ rhythm
    return likelihoods


def _adapt_to_cohort(
    mixture: Mixture, profiles: Array, likelihoods: LogLikelihoods
) -> LogLikelihoods:
    """Refit the rhythm and the noise to the samples' likely times, and score the samples again."""
    prior_rhythm = mixture.rhythm.mean(axis=0)
    for _ in range(ADAPTATION_ROUNDS):
        design = likelihoods.posterior @ HOURLY_DESIGN  # Each sample's expected harmonic terms.
        rhythm, covariance = _fit_rhythm_and_noise(
            profiles, design, prior_rhythm, mixture.covariances[0]
        )
        adapted = mixture._replace(
            rhythm=np.multiply.outer(SAMPLE_GAINS, rhythm), covariances=covariance[None]
        )
        likelihoods = adapted.log_likelihoods(profiles - _gene_means(profiles - design @ rhythm))
    return likelihoods


def _fit_rhythm_and_noise(
    profiles: Array, design: Array, prior_rhythm: Array, prior_covariance: Array
) -> tuple[Array, Array]:
    """Estimate the cohort's rhythm (terms, genes) and its noise covariance (genes, genes).

    The rhythm is a ridge regression on `design` (samples, terms), shrunk towards the multiple of
    the model's rhythm that fits best. The covariance is shrunk towards the model's.
    """
    measured = ~np.isnan(profiles)
    design = design - design.mean(axis=0)
    prior_samples = max(PRIOR_COHORT_SAMPLES, LEAST_PRIOR_SHARE * len(profiles))

    levels = _double_centre(profiles, measured)
    expected = _double_centre(design @ prior_rhythm, measured)
    gain = max((expected * levels).sum() / ((expected**2).sum() + 1e-9), 0)
    penalised = design.T @ design + prior_samples * RHYTHM_RIDGE
    correction = np.linalg.solve(penalised, design.T @ (levels - gain * expected))
    rhythm = gain * prior_rhythm + correction

    residuals = _double_centre(profiles - design @ rhythm, measured)
    products = residuals.T @ residuals
    # The products between different genes are halved, as few samples estimate them poorly.
    products = prior_samples * prior_covariance + (products + np.diag(np.diag(products))) / 2
    root_counts = np.sqrt(prior_samples + measured.sum(axis=0))
    return rhythm, products / np.outer(root_counts, root_counts)


def _gene_means(profiles: Array) -> Array:
    """Return each gene's mean, corrected for the overall levels of the samples that have it."""
    n_measured = np.maximum((~np.isnan(profiles)).sum(axis=0), 1)
    plain_means = np.nansum(profiles, axis=0) / n_measured
    return np.nansum(profiles - row_means(profiles - plain_means), axis=0) / n_measured


def _double_centre(levels: Array, measured: Array) -> Array:
    """Subtract each gene's mean and each sample's, and put 0 where nothing was measured."""
    centred = np.where(measured, levels, np.nan)
    centred = centred - _gene_means(centred)
    return np.nan_to_num(centred - row_means(centred))
