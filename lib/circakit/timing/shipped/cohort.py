"""Reading a cohort: samples of one tissue, collected around the clock.

Such samples show their own baseline, rhythm and noise. These and the samples' times are estimated
in turn, for a few rounds, in the manner of an EM algorithm. `profiles` is (samples, genes).
"""

from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array, row_means
from circakit.timing.hours import ALL_DAY, SamplingHours
from circakit.timing.shipped.log_space import probabilities
from circakit.timing.shipped.mixture import (
    CONTEXT_FIELDS,
    FREE_LEVEL_VARIANCE,
    HOUR_GRID,
    HOURLY_DESIGN,
    TEMPERATURE,
    UNKNOWN_TISSUE,
    LogLikelihoods,
    Mixture,
)

# The rounds that fit the baseline and the times. Each costs a pass over the samples.
BASELINE_ROUNDS = 3
# Taken off the log odds of a clock: mice of one time differ a little in phase, which can pass for a
# faint rhythm.
COHORT_LOG_ODDS_PENALTY = 2.0
# The model's noise counts as this many of the cohort's own samples.
PRIOR_COHORT_SAMPLES = 20
# However large the cohort, the model keeps this share, since only it ties the cycle to the hour.
LEAST_PRIOR_SHARE = 0.2


class Adaptation(NamedTuple):
    """How far a model adapts to a cohort. The fields' names are keys in model files.

    The defaults are those of files that have no such keys.
    """

    rounds: int = 2  # Those that refit the rhythm and the noise.
    # The ridge on each term of the rhythm, for each sample that the model counts as.
    rhythm_ridge: tuple[float, ...] = (1.5, 1.5, 6, 6)
    # A sample's rhythm may be weaker or stronger than its cohort's, by these factors.
    sample_gains: tuple[float, ...] = (0.5, 0.85, 1.15, 1.5)


def cohort_log_likelihoods(
    mixture: Mixture,
    profiles: Array,
    adaptation: Adaptation,
    tissue: str | None = None,
    hours: SamplingHours = ALL_DAY,
) -> LogLikelihoods:
    """Score each sample at every time of day, after adapting the model to the whole cohort.

    The scores include the prior that `hours` gives.
    """
    mixture = mixture.of_tissue(tissue or UNKNOWN_TISSUE)
    log_prior = hours.log_prior(HOUR_GRID)
    unadapted = _fit_baseline(mixture, profiles, log_prior)
    # This is judged before the model adapts, or noise would pass for a rhythm. The samples share
    # one clock, or one time of day, so they share one value.
    log_odds = np.mean(unadapted.evidence - unadapted.without_clock) - COHORT_LOG_ODDS_PENALTY
    posterior = _with_prior(unadapted, log_prior).posterior
    adapted = _adapt_to_cohort(mixture, profiles, posterior, log_prior, adaptation)
    return LogLikelihoods(adapted.by_hour, adapted.evidence - log_odds, unadapted.misfit)


def ring_width(mixture: Mixture, profiles: Array, tissue: str | None = None) -> float:
    """Measure the narrower axis of the samples' scatter on the clock face.

    It is 1 for a usual clock that is sampled all round the day. Samples of one time differ in
    phase, and so lie along a short arc, which has little width.
    """
    mixture = mixture.of_tissue(tissue or UNKNOWN_TISSUE)
    measured = ~np.isnan(profiles)
    genes = mixture.genes & measured.any(axis=0)
    first_harmonic = mixture.rhythm.mean(axis=0)[:2, genes]
    covariance = mixture.covariances[0][np.ix_(genes, genes)] + FREE_LEVEL_VARIANCE
    # Each sample's point is its generalised least squares fit to that harmonic.
    weighted = np.linalg.solve(covariance, first_harmonic.T)
    points = _double_centre(profiles, measured)[:, genes] @ weighted
    points = points @ np.linalg.pinv(first_harmonic @ weighted)
    return float(np.sqrt(2 * max(np.linalg.eigvalsh(np.cov(points.T))[0], 0)))


def _with_prior(likelihoods: LogLikelihoods, log_prior: Array) -> LogLikelihoods:
    """Add a prior on the hour, at such a strength that tempering leaves it whole."""
    return likelihoods._replace(by_hour=likelihoods.by_hour + TEMPERATURE * log_prior)


def _fit_baseline(mixture: Mixture, profiles: Array, log_prior: Array) -> LogLikelihoods:
    """Score the samples about their own baseline, with the model's rhythm and noise.

    The baseline is their mean, less the rhythm at their likely times. That second part matters
    when the samples cover the day unevenly.
    """
    rhythm_by_hour = HOURLY_DESIGN @ mixture.rhythm.mean(axis=0)
    posterior = probabilities(log_prior)
    for _ in range(BASELINE_ROUNDS):
        baseline = _gene_means(profiles - posterior @ rhythm_by_hour)
        likelihoods = mixture.log_likelihoods(profiles - baseline)
        posterior = _with_prior(likelihoods, log_prior).posterior
    return likelihoods


def _adapt_to_cohort(
    mixture: Mixture, profiles: Array, posterior: Array, log_prior: Array, adaptation: Adaptation
) -> LogLikelihoods:
    """Refit the rhythm and the noise to the samples' likely times, and score the samples again."""
    prior_rhythm = mixture.rhythm.mean(axis=0)
    gains = np.asarray(adaptation.sample_gains)
    # The adapted model has a context for each gain, and they differ only in their rhythms.
    contexts = {name: getattr(mixture, name)[[0] * len(gains)] for name in CONTEXT_FIELDS}
    for _ in range(adaptation.rounds):
        design = posterior @ HOURLY_DESIGN  # Each sample's expected harmonic terms.
        rhythm, covariance = _fit_rhythm_and_noise(
            profiles, design, prior_rhythm, mixture.covariances[0], np.diag(adaptation.rhythm_ridge)
        )
        contexts["rhythm"] = np.multiply.outer(gains, rhythm)
        adapted = mixture._replace(**contexts, covariances=covariance[None])
        baseline = _gene_means(profiles - design @ rhythm)
        likelihoods = _with_prior(adapted.log_likelihoods(profiles - baseline), log_prior)
        posterior = likelihoods.posterior
    return likelihoods


def _fit_rhythm_and_noise(
    profiles: Array, design: Array, prior_rhythm: Array, prior_covariance: Array, ridge: Array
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
    penalised = design.T @ design + prior_samples * ridge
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
