"""Splitting the courses' baselines and rhythms into the effects of platforms and tissues.

`tissue`, `is_array` and `weights` have an entry for each course. The first two are passed apart
from the courses, since a candidate model may ignore either, and so give all courses one label.
"""

from typing import NamedTuple

import numpy as np

from circakit.research.training.clock.course_fits import (
    CourseFits,
    align_rhythms,
    inverse_group_sizes,
    weighted_mean,
)
from circakit.stats.arrays import Array, row_means

# The SCN's clock leads the others', so it counts less in the usual rhythm and in the prior.
SCN_WEIGHT = 0.3
# The weight of an imagined zero in the estimate of each kind of effect.
PLATFORM_SHRINKAGE = 1.0
STUDY_SHRINKAGE = 0.5
TISSUE_SHRINKAGE = 0.3
# The rounds of the alternating fits: of the courses' overall levels, and of the three effects.
CENTRING_ROUNDS = 3
BACKFITTING_ROUNDS = 10


class BaselineEffects(NamedTuple):
    """The parts of the courses' baselines. Genes run along each array's last axis."""

    mean: Array
    by_platform: dict[bool, Array]  # The key is whether it is an array.
    by_tissue: dict[str, Array]
    residuals: Array  # (courses, genes). They include the study's effect, unknown for a new sample.


class RhythmEffects(NamedTuple):
    """The parts of the courses' rhythms. Each rhythm is (terms, genes)."""

    usual: Array
    by_tissue: dict[str, Array]
    platform_gains: dict[bool, float]  # The factor by which a platform scales a tissue's rhythm.
    residuals: Array  # (courses, terms, genes)


def fit_baselines(
    baselines: Array, study: Array, tissue: Array, is_array: Array, weights: Array
) -> BaselineEffects:
    """Fit mean + platform + study + tissue to `baselines` (courses, genes), by backfitting.

    Each effect is a weighted mean of what the others leave, shrunk towards zero.
    """
    for _ in range(CENTRING_ROUNDS):
        mean = weighted_mean(baselines, weights)
        baselines = baselines - row_means(baselines - mean)
    measured = ~np.isnan(baselines)
    centred = np.nan_to_num(baselines - mean)

    per_study = inverse_group_sizes(study)
    per_study_and_tissue = inverse_group_sizes(study, tissue)
    factors = [
        (is_array, per_study, PLATFORM_SHRINKAGE),
        (study, per_study_and_tissue, STUDY_SHRINKAGE),
        (tissue, per_study_and_tissue, TISSUE_SHRINKAGE),
    ]
    averagers = []
    for labels, course_weights, shrinkage in factors:
        # Row i has the weights of the courses that share course i's label.
        peers = (labels[:, None] == labels) * course_weights
        averagers.append((peers, peers @ measured + shrinkage))

    effects = np.zeros((len(factors), *baselines.shape))
    of_platform, of_study, of_tissue = effects  # Views, which follow the updates below.
    for _ in range(BACKFITTING_ROUNDS):
        for index, (peers, total_weight) in enumerate(averagers):
            partial_residuals = centred - effects.sum(axis=0) + effects[index]
            if index == 0:
                partial_residuals += of_study  # A platform takes what its studies have in common.
            effects[index] = peers @ (partial_residuals * measured) / total_weight
    return BaselineEffects(
        mean=mean,
        by_platform=dict(zip(is_array.tolist(), of_platform, strict=True)),
        by_tissue=dict(zip(tissue.tolist(), of_tissue, strict=True)),
        residuals=baselines - mean - of_platform - of_tissue,
    )


def fit_rhythms(
    courses: CourseFits, tissue: Array, is_array: Array, weights: Array
) -> RhythmEffects:
    """Fit each course's rhythm as its platform's gain times its tissue's rhythm.

    A tissue's rhythm is shrunk towards the usual one, which counts as one more study.
    """
    rhythms = align_rhythms(courses)
    weights = weights * np.where(courses.tissue == "scn", SCN_WEIGHT, 1)
    usual = weighted_mean(rhythms, weights)

    # A platform's gain is the mean slope of its courses' rhythms on the usual one.
    usual_squares = (usual**2 * ~np.isnan(rhythms)).sum(axis=(1, 2))
    slopes = np.nansum(rhythms * usual, axis=(1, 2)) / usual_squares
    platform_gains = {
        platform: np.average(slopes, weights=weights * (is_array == platform))
        for platform in set(is_array.tolist())
    }
    gains = np.array([platform_gains[platform] for platform in is_array.tolist()])[:, None, None]

    departures = rhythms / gains - usual
    per_study_and_tissue = inverse_group_sizes(courses.study, tissue)
    by_tissue = {}
    for name in np.unique(tissue).tolist():
        rows = tissue == name
        by_tissue[name] = usual + weighted_mean(
            departures[rows], per_study_and_tissue[rows], shrinkage=1
        )
    residuals = rhythms - gains * np.array([by_tissue[name] for name in tissue])
    return RhythmEffects(usual, by_tissue, platform_gains, residuals)
