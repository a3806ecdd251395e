"""Estimating the mixture from the training courses."""

from typing import NamedTuple

import numpy as np

from circakit.clock_genes import PANEL
from circakit.research.training.clock.course_fits import (
    CourseFits,
    aligned_rhythms,
    shares_of_group,
    weighted_mean,
)
from circakit.stats.arrays import Array, row_means
from circakit.timing.mixture import BY_CONTEXT, UNKNOWN_TISSUE, Mixture

# The chance that a sample is of a tissue that training never saw. More suits new tissues, and less
# suits known ones.
UNKNOWN_PRIOR = 0.3
# An array may add none, some or much to every gene, in doublings from the sample's median gene.
BACKGROUNDS = (-np.inf, -2.5, -1.0)
# A new study lies further from its context than the studies that the context was fitted to.
OPTIMISM = 1.5
# Each weight below trades a group's own few courses, which are noisy, against the rest's, which
# are biased. The other platform's courses count this much towards a platform's covariance.
OTHER_PLATFORM_WEIGHT = 0.15
# The SCN's clock leads the others', so it counts less in the usual rhythm and in the prior.
SCN_WEIGHT = 0.3
# A known tissue keeps this share of the variance between tissues, since its effect is estimated.
KNOWN_TISSUE_SHARE = 0.1
# The weights of an imagined zero among the effects of a platform, a study and a tissue.
PLATFORM_SHRINKAGE, STUDY_SHRINKAGE, TISSUE_SHRINKAGE = 1.0, 0.5, 0.3
# How far each gene's variance moves to the mean of all, and a rhythm's covariance to its diagonal.
VARIANCE_POOLING, RHYTHM_SHRINKAGE = 0.3, 0.9
# In squared doublings, so that no gene is trusted to better than a tenth of one.
LEAST_NOISE_VARIANCE = 0.01
# A cohort's rhythms may be weaker or stronger than those of its tissue in training.
COHORT_GAINS = (0.4, 0.7, 1.0, 1.3)
# Turns of the alternating fits: of the courses' levels, and of the three factors.
CENTRINGS, BACKFITS = 3, 10


class Settings(NamedTuple):
    genes: int = len(PANEL)
    tissues: bool = True  # Each tissue has its own baseline and rhythm.
    platforms: bool = True  # So do arrays and sequencing, and arrays may have a background.
    shrinkage: float = 0.7  # Of covariances, towards their diagonals.


def fit_mixture(courses: CourseFits, settings: Settings) -> Mixture:
    weights = np.sqrt(shares_of_group(courses.study))
    tissue = courses.tissue if settings.tissues else np.full(len(weights), UNKNOWN_TISSUE)
    array = courses.array & settings.platforms
    whole, timed = courses.around_the_clock(), courses.has_rhythm
    usual, tissue_rhythms, gains, rhythm_departures = _rhythms(
        whole, tissue[timed], array[timed], weights[timed]
    )
    tissue_rhythms = dict.fromkeys(tissue.tolist(), usual) | tissue_rhythms
    gains = dict.fromkeys(array.tolist(), 1.0) | gains
    waves = [gains[kind] * tissue_rhythms[name] for kind, name in zip(array, tissue, strict=True)]
    levels = courses.baseline - np.einsum("ct,ctg->cg", courses.unremoved, np.array(waves))
    mean, platform_effects, tissue_effects, departures = _baselines(
        courses._replace(baseline=levels), tissue, array, weights
    )

    between_tissues = _covariance(np.array(list(tissue_effects.values())), None, settings.shrinkage)
    known = (
        {name: _tissue_prior(courses, name) for name in tissue_effects} if settings.tissues else {}
    )
    priors = {name: (1 - UNKNOWN_PRIOR) * own / sum(known.values()) for name, own in known.items()}
    contexts, covariances = [], []
    for kind, effect in platform_effects.items():
        alike = weights * np.where(array == kind, 1, OTHER_PLATFORM_WEIGHT)
        within = OPTIMISM * _covariance(departures, alike, settings.shrinkage)
        within += _noise(whole, weights[timed])
        within += _rhythm_covariance(rhythm_departures, alike[timed])
        covariances += [within + KNOWN_TISSUE_SHARE * between_tissues, within + between_tissues]
        backgrounds = BACKGROUNDS if kind else BACKGROUNDS[:1]
        for name, prior in (priors | {UNKNOWN_TISSUE: UNKNOWN_PRIOR}).items():
            baseline = mean + effect + (tissue_effects[name] if name in known else 0)
            rhythm = gains[kind] * (tissue_rhythms[name] if name in known else usual)
            scatter = len(covariances) - (2 if name in known else 1)
            contexts += [
                (name, prior / len(backgrounds), baseline, rhythm, b, scatter) for b in backgrounds
            ]
    columns = dict(zip(BY_CONTEXT, map(np.array, zip(*contexts, strict=True)), strict=True))
    return Mixture(**columns, covariances=np.array(covariances), genes=_used(courses, settings))


def fit_cohort_mixture(courses: CourseFits, settings: Settings) -> Mixture:
    """For samples from which their own study's baseline has been taken away."""
    courses = courses.around_the_clock()
    weights, array = np.sqrt(shares_of_group(courses.study)), np.zeros_like(courses.array)
    usual, by_tissue, _, departures = _rhythms(courses, courses.tissue, array, weights)
    rhythms = by_tissue | {UNKNOWN_TISSUE: usual}
    contexts = len(rhythms) * len(COHORT_GAINS)
    return Mixture(
        tissue=np.repeat(list(rhythms), len(COHORT_GAINS)),
        prior=np.full(contexts, 1 / contexts),
        baseline=np.zeros((contexts, len(PANEL))),
        rhythm=np.array([gain * rhythm for rhythm in rhythms.values() for gain in COHORT_GAINS]),
        background=np.full(contexts, -np.inf),
        scatter=np.zeros(contexts, dtype=int),
        covariances=(_noise(courses, weights) + _rhythm_covariance(departures, weights))[None],
        genes=_used(courses, settings),
    )


def _baselines(
    courses: CourseFits, tissue: Array, array: Array, weights: Array
) -> tuple[Array, dict[bool, Array], dict[str, Array], Array]:
    """Mean + platform + tissue + study, by backfitting. Departures include the study's part."""
    levels = courses.baseline
    for _ in range(CENTRINGS):
        mean = weighted_mean(levels, weights)
        levels = levels - row_means(levels - mean)
    each_study, each_tissue = shares_of_group(courses.study), shares_of_group(courses.study, tissue)
    factors = [
        (array, each_study, PLATFORM_SHRINKAGE),
        (courses.study, each_tissue, STUDY_SHRINKAGE),
        (tissue, each_tissue, TISSUE_SHRINKAGE),
    ]
    effects = np.zeros((len(factors), *levels.shape))
    seen, gaps = ~np.isnan(levels), np.nan_to_num(levels - mean)
    pools = [(labels[:, None] == labels) * own for labels, own, _ in factors]
    totals = [pool @ seen + factor[2] for pool, factor in zip(pools, factors, strict=True)]
    for _ in range(BACKFITS):
        for place, (pool, total) in enumerate(zip(pools, totals, strict=True)):
            rest = gaps - effects.sum(axis=0) + effects[place]
            if place == 0:
                rest += effects[1]  # A platform takes what its studies have in common.
            effects[place] = pool @ (rest * seen) / total
    platform_effects = dict(zip(array.tolist(), effects[0], strict=True))
    tissue_effects = dict(zip(tissue.tolist(), effects[2], strict=True))
    return mean, platform_effects, tissue_effects, levels - mean - effects[0] - effects[2]


def _rhythms(
    courses: CourseFits, tissue: Array, array: Array, weights: Array
) -> tuple[Array, dict[str, Array], dict[bool, float], Array]:
    """The usual rhythm, each tissue's, each platform's gain, and what is left of each course's."""
    rhythms, weights = (
        aligned_rhythms(courses),
        weights * np.where(courses.tissue == "scn", SCN_WEIGHT, 1),
    )
    usual = weighted_mean(rhythms, weights)
    slopes = np.nansum(rhythms * usual, axis=(1, 2)) / (usual**2 * ~np.isnan(rhythms)).sum(
        axis=(1, 2)
    )
    gains = {
        kind: np.average(slopes, weights=weights * (array == kind)) for kind in set(array.tolist())
    }
    gain = np.array([gains[kind] for kind in array.tolist()])[:, None, None]
    own, gaps = shares_of_group(courses.study, tissue), rhythms / gain - usual
    by_tissue = {
        name: usual + weighted_mean(gaps[tissue == name], own[tissue == name], shrinkage=1)
        for name in np.unique(tissue).tolist()
    }
    return usual, by_tissue, gains, rhythms - gain * np.array([by_tissue[name] for name in tissue])


def _tissue_prior(courses: CourseFits, tissue: str) -> float:
    return len(set(courses.study[courses.tissue == tissue])) * (
        SCN_WEIGHT if tissue == "scn" else 1
    )


def _covariance(departures: Array, weights: Array | None, shrinkage: float) -> Array:
    weights = np.ones(len(departures)) if weights is None else weights
    filled, seen = np.nan_to_num(departures), np.sqrt(weights @ ~np.isnan(departures) + 1e-9)
    covariance = (filled.T * weights) @ filled / np.outer(seen, seen)
    variances = np.diag(covariance)
    return (1 - shrinkage) * covariance + shrinkage * np.diag(
        (1 - VARIANCE_POOLING) * variances + VARIANCE_POOLING * variances.mean()
    )


def _rhythm_covariance(departures: Array, weights: Array) -> Array:
    """Averaged over the day."""
    return (
        np.sum(
            [_covariance(each, weights, RHYTHM_SHRINKAGE) for each in departures.swapaxes(0, 1)],
            axis=0,
        )
        / 2
    )


def _noise(courses: CourseFits, weights: Array) -> Array:
    noise = np.average(courses.noise, axis=0, weights=weights)
    return (noise + np.diag(np.diag(noise))) / 2 + LEAST_NOISE_VARIANCE * np.eye(len(noise))


def _used(courses: CourseFits, settings: Settings) -> Array:
    return (np.arange(len(PANEL)) < settings.genes) & ~np.isnan(courses.baseline).all(axis=0)
