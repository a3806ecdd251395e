"""Samples of one tissue from around the clock, which show their own baseline, rhythm and noise."""

import numpy as np
from scipy.special import softmax

from circakit.stats.arrays import Array, row_means
from circakit.timing.mixture import (
    HOURLY_DESIGN,
    TEMPERATURE,
    UNKNOWN_TISSUE,
    LogLikelihoods,
    Mixture,
)

# A cohort's baseline and its times are fitted in turn, and each turn costs a pass over the samples.
RECENTRINGS = 3
# The same for its rhythm and noise. Many turns would let the times drift from the model's.
ADAPTATIONS = 2
# Mice taken at one time differ a little in phase, which can pass for a faint rhythm.
COHORT_CAUTION = 2.0
# The model's noise counts as this many of the cohort's own samples.
PRIOR_SAMPLES = 20
# However large the cohort, the model keeps this share, since only it ties the cycle to the hour.
LEAST_PRIOR_SHARE = 0.2
# Its rhythm counts for more, since times are only estimated, and the second harmonic most.
RHYTHM_RIDGE = np.diag([1.5, 1.5, 6, 6])
# A sample's clock may be weaker or stronger than its cohort's.
SAMPLE_GAINS = (0.5, 0.85, 1.15, 1.5)


def cohort_log_likelihoods(
    mixture: Mixture, profiles: Array, tissue: str | None = None
) -> LogLikelihoods:
    """The baseline is the samples' mean, less the rhythm at their likely times.

    That second part matters when the samples cover the day unevenly.
    """
    mixture = mixture.of_tissue(tissue or UNKNOWN_TISSUE)
    rhythm, expected = mixture.rhythm.mean(axis=0), np.zeros(profiles.shape)
    for _ in range(RECENTRINGS):
        first = mixture.log_likelihoods(profiles - _baseline(profiles - expected))
        expected = _likely_design(first) @ rhythm
    # Judged before the model adapts, or noise would pass for a rhythm. The samples share one
    # clock, or one time of day, so they share one verdict.
    odds, last = np.mean(first.evidence - first.without_clock) - COHORT_CAUTION, first
    for _ in range(ADAPTATIONS):
        design = _likely_design(last)
        own, noise = _own_rhythm_and_noise(profiles, design, rhythm, mixture.covariances[0])
        adapted = mixture._replace(
            rhythm=np.multiply.outer(SAMPLE_GAINS, own), covariances=noise[None]
        )
        last = adapted.log_likelihoods(profiles - _baseline(profiles - design @ own))
    return LogLikelihoods(last.by_hour, last.evidence - odds, first.misfit)


def _likely_design(likelihoods: LogLikelihoods) -> Array:
    return softmax(likelihoods.by_hour / TEMPERATURE, axis=1) @ HOURLY_DESIGN


def _baseline(profiles: Array) -> Array:
    """Each gene's mean, whatever the samples' overall levels."""
    seen = np.maximum((~np.isnan(profiles)).sum(axis=0), 1)
    rough = np.nansum(profiles, axis=0) / seen
    return np.nansum(profiles - row_means(profiles - rough), axis=0) / seen


def _own_rhythm_and_noise(
    profiles: Array, design: Array, rhythm: Array, covariance: Array
) -> tuple[Array, Array]:
    """Each is drawn towards the model's."""
    seen, design = ~np.isnan(profiles), design - design.mean(axis=0)
    prior = max(PRIOR_SAMPLES, LEAST_PRIOR_SHARE * len(profiles))

    def centred(levels: Array) -> Array:
        gaps = np.where(seen, levels, np.nan)
        gaps = gaps - _baseline(gaps)
        return np.nan_to_num(gaps - row_means(gaps))

    levels, usual = centred(profiles), centred(design @ rhythm)
    gain = max((usual * levels).sum() / ((usual**2).sum() + 1e-9), 0)
    ridged = design.T @ design + prior * RHYTHM_RIDGE
    own = gain * rhythm + np.linalg.solve(ridged, design.T @ (levels - gain * usual))
    residuals = centred(profiles - design @ own)
    scatter = residuals.T @ residuals
    scatter = prior * covariance + (scatter + np.diag(np.diag(scatter))) / 2
    count = np.sqrt(prior + seen.sum(axis=0))
    return own, scatter / np.outer(count, count)
