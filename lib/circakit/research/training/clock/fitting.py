"""Estimating the mixture from the training courses."""

from typing import NamedTuple

import numpy as np

from circakit.research.training.clock.courses import (
    Courses,
    aligned_rhythms,
    shares_of_group,
    weighted_mean,
)
from circakit.stats.arrays import Array, row_means
from circakit.tables.genes import PANEL
from circakit.timing.mixture import BY_CONTEXT, UNKNOWN_TISSUE, Mixture

UNKNOWN_PRIOR = 0.3
BACKGROUNDS = (-np.inf, -2.5, -1.0)
# A new study lies further from its context than the studies that the context was fitted to.
OPTIMISM = 1.5


class Settings(NamedTuple):
    genes: int = len(PANEL)
    tissues: bool = True  # Each tissue has its own baseline and rhythm.
    platforms: bool = True  # So do arrays and sequencing, and arrays may have a background.
    shrinkage: float = 0.7  # Of covariances, towards their diagonals.


def fit_mixture(courses: Courses, settings: Settings) -> Mixture:
    weights = np.sqrt(shares_of_group(courses.study))
    tissue = courses.tissue if settings.tissues else np.full(len(weights), UNKNOWN_TISSUE)
    array = courses.array & settings.platforms
    mean, platform_effects, tissue_effects, departures = _baselines(courses, tissue, array, weights)
    usual, tissue_rhythms, gains, rhythm_departures = _rhythms(courses, tissue, array, weights)

    between_tissues = _covariance(np.array(list(tissue_effects.values())), None, settings.shrinkage)
    known = (
        {name: _tissue_prior(courses, name) for name in tissue_effects} if settings.tissues else {}
    )
    priors = {name: (1 - UNKNOWN_PRIOR) * own / sum(known.values()) for name, own in known.items()}
    contexts, covariances = [], []
    for kind, effect in platform_effects.items():
        alike = weights * np.where(array == kind, 1, 0.15)
        within = OPTIMISM * _covariance(departures, alike, settings.shrinkage) + _noise(
            courses, weights
        )
        within += _rhythm_covariance(rhythm_departures, alike)
        covariances += [within + 0.1 * between_tissues, within + between_tissues]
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


def fit_cohort_mixture(courses: Courses, settings: Settings) -> Mixture:
    """For samples from which their own study's baseline has been taken away."""
    weights, array = np.sqrt(shares_of_group(courses.study)), np.zeros_like(courses.array)
    usual, by_tissue, _, departures = _rhythms(courses, courses.tissue, array, weights)
    rhythms = by_tissue | {UNKNOWN_TISSUE: usual}
    gains = (0.4, 0.7, 1.0, 1.3)
    size = len(rhythms) * len(gains)
    return Mixture(
        tissue=np.repeat(list(rhythms), len(gains)),
        prior=np.full(size, 1 / size),
        baseline=np.zeros((size, len(PANEL))),
        rhythm=np.array([gain * rhythm for rhythm in rhythms.values() for gain in gains]),
        background=np.full(size, -np.inf),
        scatter=np.zeros(size, dtype=int),
        covariances=(_noise(courses, weights) + _rhythm_covariance(departures, weights))[None],
        genes=_used(courses, settings),
    )


def _baselines(
    courses: Courses, tissue: Array, array: Array, weights: Array
) -> tuple[Array, dict[bool, Array], dict[str, Array], Array]:
    """Mean + platform + tissue + study, by backfitting. Departures include the study's part."""
    levels = courses.baseline
    for _ in range(3):
        mean = weighted_mean(levels, weights)
        levels = levels - row_means(levels - mean)
    each_study, each_tissue = shares_of_group(courses.study), shares_of_group(courses.study, tissue)
    factors = [
        (array, each_study, 1.0),
        (courses.study, each_tissue, 0.5),
        (tissue, each_tissue, 0.3),
    ]
    effects = np.zeros((len(factors), *levels.shape))
    for _ in range(10):
        for effect, (labels, own, shrinkage) in zip(effects, factors, strict=True):
            rest = levels - mean - effects.sum(axis=0) + effect
            if labels is array:
                rest += effects[1]  # A platform takes what its studies have in common.
            for label in np.unique(labels):
                effect[labels == label] = weighted_mean(
                    rest[labels == label], own[labels == label], shrinkage
                )
    platform_effects = dict(zip(array.tolist(), effects[0], strict=True))
    tissue_effects = dict(zip(tissue.tolist(), effects[2], strict=True))
    return mean, platform_effects, tissue_effects, levels - mean - effects[0] - effects[2]


def _rhythms(
    courses: Courses, tissue: Array, array: Array, weights: Array
) -> tuple[Array, dict[str, Array], dict[bool, float], Array]:
    """The usual rhythm, each tissue's, each platform's gain, and what is left of each course's."""
    rhythms, weights = aligned_rhythms(courses), weights * np.where(courses.tissue == "scn", 0.3, 1)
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


def _tissue_prior(courses: Courses, tissue: str) -> float:
    return len(set(courses.study[courses.tissue == tissue])) * (0.3 if tissue == "scn" else 1)


def _covariance(departures: Array, weights: Array | None, shrinkage: float) -> Array:
    weights = np.ones(len(departures)) if weights is None else weights
    filled, seen = np.nan_to_num(departures), np.sqrt(weights @ ~np.isnan(departures) + 1e-9)
    covariance = (filled.T * weights) @ filled / np.outer(seen, seen)
    variances = np.diag(covariance)
    return (1 - shrinkage) * covariance + shrinkage * np.diag(
        0.7 * variances + 0.3 * variances.mean()
    )


def _rhythm_covariance(departures: Array, weights: Array) -> Array:
    """Averaged over the day."""
    return (
        np.sum([_covariance(each, weights, 0.9) for each in departures.swapaxes(0, 1)], axis=0) / 2
    )


def _noise(courses: Courses, weights: Array) -> Array:
    noise = np.average(courses.noise, axis=0, weights=weights)
    return (noise + np.diag(np.diag(noise))) / 2 + 0.01 * np.eye(len(noise))


def _used(courses: Courses, settings: Settings) -> Array:
    return (np.arange(len(PANEL)) < settings.genes) & ~np.isnan(courses.baseline).all(axis=0)
