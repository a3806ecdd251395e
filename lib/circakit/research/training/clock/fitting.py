"""Estimating the clock's mixture from the training courses, by shrunken means and covariances."""

from typing import NamedTuple

import numpy as np

from circakit.clock_genes import PANEL
from circakit.research.training.clock.course_fits import CourseFits, inverse_group_sizes
from circakit.research.training.clock.effects import (
    SCN_WEIGHT,
    RhythmEffects,
    fit_baselines,
    fit_rhythms,
)
from circakit.stats.arrays import Array
from circakit.timing.shipped.mixture import CONTEXT_FIELDS, UNKNOWN_TISSUE, Mixture

# The chance that a sample is of a tissue that training never saw. More suits new tissues, and less
# suits known ones.
UNKNOWN_TISSUE_PRIOR = 0.3
# An array may add none, some or much to every gene, in doublings from the sample's median gene.
ARRAY_BACKGROUNDS = (-np.inf, -2.5, -1.0)
# A new study lies further from its context than the studies that the context was fitted to.
NEW_STUDY_INFLATION = 1.5
# A platform's own few courses give a noisy covariance, and the other's a biased one. Those count
# this much towards it.
OTHER_PLATFORM_WEIGHT = 0.15
# A known tissue keeps this share of the variance between tissues, since its effect is estimated.
KNOWN_TISSUE_SHARE = 0.1
# How far each gene's variance moves towards the mean of all genes'.
VARIANCE_POOLING = 0.3
# How far the covariance of the rhythms moves towards its diagonal.
RHYTHM_SHRINKAGE = 0.9
# In squared doublings, so that no gene is trusted to better than a tenth of one.
LEAST_NOISE_VARIANCE = 0.01
# A cohort's rhythms may be weaker or stronger than those of its tissue in training.
COHORT_GAINS = (0.4, 0.7, 1.0, 1.3)


class MixtureSettings(NamedTuple):
    """The choices by which the candidate mixtures differ."""

    genes: int = len(PANEL)  # This many of the panel's first genes are used.
    tissues: bool = True  # Each tissue has its own baseline and rhythm.
    platforms: bool = True  # So do arrays and sequencing, and arrays may have a background.
    shrinkage: float = 0.7  # Of covariances, towards their diagonals.


def fit_mixture(courses: CourseFits, settings: MixtureSettings) -> Mixture:
    """Fit the mixture that reads one sample alone.

    Each platform has a context for each known tissue and one for an unknown tissue, and arrays have
    each of those at every background.
    """
    weights = _course_weights(courses)
    tissue = courses.tissue if settings.tissues else np.full(len(weights), UNKNOWN_TISSUE)
    is_array = courses.is_array & settings.platforms
    timed = courses.has_rhythm

    rhythms = fit_rhythms(courses.with_rhythms(), tissue[timed], is_array[timed], weights[timed])
    # A course of few times has a mean that is not its daily mean, until the rhythm is taken out.
    expected = [_rhythm_of(rhythms, *labels) for labels in zip(tissue, is_array, strict=True)]
    leftover = np.einsum("ct,ctg->cg", courses.rhythm_in_baseline, np.array(expected))
    baselines = fit_baselines(courses.baseline - leftover, courses.study, tissue, is_array, weights)

    tissue_effects = np.array(list(baselines.by_tissue.values()))
    between_tissues = _shrunk_covariance(
        tissue_effects, np.ones(len(tissue_effects)), settings.shrinkage
    )
    noise = _noise_covariance(courses.with_rhythms(), weights[timed])
    priors = _known_tissue_priors(courses) if settings.tissues else {}

    contexts = []  # Each has the values of CONTEXT_FIELDS.
    covariances: list[Array] = []
    for platform, platform_effect in baselines.by_platform.items():
        platform_weights = weights * np.where(is_array == platform, 1, OTHER_PLATFORM_WEIGHT)
        between_studies = _shrunk_covariance(
            baselines.residuals, platform_weights, settings.shrinkage
        )
        within_tissue = (
            NEW_STUDY_INFLATION * between_studies
            + noise
            + _rhythm_covariance(rhythms.residuals, platform_weights[timed])
        )
        known_index = len(covariances)
        covariances.append(within_tissue + KNOWN_TISSUE_SHARE * between_tissues)
        unknown_index = len(covariances)
        covariances.append(within_tissue + between_tissues)

        backgrounds = ARRAY_BACKGROUNDS if platform else (-np.inf,)
        for name, prior in (priors | {UNKNOWN_TISSUE: UNKNOWN_TISSUE_PRIOR}).items():
            known = name in priors
            baseline = (
                baselines.mean + platform_effect + (baselines.by_tissue[name] if known else 0)
            )
            rhythm = _rhythm_of(rhythms, name if known else None, platform)
            index = known_index if known else unknown_index
            for background in backgrounds:
                contexts.append(
                    (name, prior / len(backgrounds), baseline, rhythm, background, index)
                )

    columns = map(np.array, zip(*contexts, strict=True))
    return Mixture(
        **dict(zip(CONTEXT_FIELDS, columns, strict=True)),
        covariances=np.array(covariances),
        genes=_used_genes(courses, settings),
    )


def fit_cohort_mixture(courses: CourseFits, settings: MixtureSettings) -> Mixture:
    """Fit the mixture for samples from which their own study's baseline has been subtracted.

    It has a context for each tissue at each of COHORT_GAINS, and knows no platforms.
    """
    courses = courses.with_rhythms()
    weights = _course_weights(courses)
    effects = fit_rhythms(courses, courses.tissue, np.zeros_like(courses.is_array), weights)
    rhythms = effects.by_tissue | {UNKNOWN_TISSUE: effects.usual}
    covariance = _noise_covariance(courses, weights) + _rhythm_covariance(
        effects.residuals, weights
    )
    n_contexts = len(rhythms) * len(COHORT_GAINS)
    return Mixture(
        tissue=np.repeat(list(rhythms), len(COHORT_GAINS)),
        prior=np.full(n_contexts, 1 / n_contexts),
        baseline=np.zeros((n_contexts, len(PANEL))),
        rhythm=np.array([gain * rhythm for rhythm in rhythms.values() for gain in COHORT_GAINS]),
        background=np.full(n_contexts, -np.inf),
        scatter=np.zeros(n_contexts, dtype=int),
        covariances=covariance[None],
        genes=_used_genes(courses, settings),
    )


def _course_weights(courses: CourseFits) -> Array:
    """Weight the courses so that a study with n of them counts as the square root of n."""
    return np.sqrt(inverse_group_sizes(courses.study))


def _rhythm_of(rhythms: RhythmEffects, tissue: str | None, is_array: bool) -> Array:
    """Return a tissue's rhythm on a platform. Either may be one that had no timed course."""
    rhythm = rhythms.usual if tissue is None else rhythms.by_tissue.get(tissue, rhythms.usual)
    return rhythms.platform_gains.get(is_array, 1.0) * rhythm


def _known_tissue_priors(courses: CourseFits) -> dict[str, float]:
    """Share out the prior that the unknown tissue leaves, by each tissue's number of studies."""
    counts = {}
    for tissue in dict.fromkeys(courses.tissue.tolist()):
        n_studies = len(set(courses.study[courses.tissue == tissue]))
        counts[tissue] = n_studies * (SCN_WEIGHT if tissue == "scn" else 1)
    total = sum(counts.values())
    return {tissue: (1 - UNKNOWN_TISSUE_PRIOR) * count / total for tissue, count in counts.items()}


def _shrunk_covariance(residuals: Array, weights: Array, shrinkage: float) -> Array:
    """Estimate the covariance of `residuals` (n, genes) about zero, shrunk towards a diagonal."""
    filled = np.nan_to_num(residuals)
    root_weights = np.sqrt(weights @ ~np.isnan(residuals) + 1e-9)
    covariance = (filled.T * weights) @ filled / np.outer(root_weights, root_weights)
    variances = np.diag(covariance)
    pooled = (1 - VARIANCE_POOLING) * variances + VARIANCE_POOLING * variances.mean()
    return (1 - shrinkage) * covariance + shrinkage * np.diag(pooled)


def _rhythm_covariance(residuals: Array, weights: Array) -> Array:
    """Return the covariance that errors in the rhythm (courses, terms, genes) add to a sample."""
    by_term = [
        _shrunk_covariance(term, weights, RHYTHM_SHRINKAGE) for term in residuals.swapaxes(0, 1)
    ]
    # Over a day, the mean square of each cosine or sine is a half.
    return np.sum(by_term, axis=0) / 2


def _noise_covariance(courses: CourseFits, weights: Array) -> Array:
    """Average the courses' residual covariances, and halve the entries off the diagonal."""
    noise = np.average(courses.noise, axis=0, weights=weights)
    return (noise + np.diag(np.diag(noise))) / 2 + LEAST_NOISE_VARIANCE * np.eye(len(noise))


def _used_genes(courses: CourseFits, settings: MixtureSettings) -> Array:
    return (np.arange(len(PANEL)) < settings.genes) & ~np.isnan(courses.baseline).all(axis=0)
