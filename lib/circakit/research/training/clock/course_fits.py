"""Each time course of the training studies, reduced to a baseline, a rhythm and its noise."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from circakit.research.datasets.timed_samples import profiles_of
from circakit.stats.arrays import Array, row_means
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress
from circakit.timing.mixture import HARMONICS

# A ridge for the second harmonic, which four time points do not determine.
RIDGE = np.array([0, 0, 1, 1])
# A course of fewer times teaches only its tissue's baseline.
FEWEST_TIMES = 4


class CourseFits(NamedTuple):
    """An entry for each course. Genes run along the last axis, with NaN where not measured."""

    study: Array
    tissue: Array
    array: Array
    baseline: Array
    rhythm: Array  # The cosine and sine coefficients of two harmonics; NaN with too few times.
    noise: Array  # A covariance matrix.
    unremoved: Array  # How much of each of the rhythm's terms is still in the baseline.

    @classmethod
    def fit(cls, samples: pd.DataFrame) -> Self:
        rows = [_fitted(own) for _, own in samples.groupby("course")]
        return cls(*map(np.array, zip(*rows, strict=True)))

    @property
    def has_rhythm(self) -> Array:
        return np.asarray(~np.isnan(self.rhythm).all(axis=(1, 2)))

    def around_the_clock(self) -> Self:
        return self._only(self.has_rhythm)

    def without(self, *studies: str) -> Self:
        return self._only(~np.isin(self.study, studies))

    def _only(self, kept: Array) -> Self:
        return type(self)(*(column[kept] for column in self))


def _fitted(course: pd.DataFrame) -> tuple[object, ...]:
    profiles, first = profiles_of(course), course.iloc[0]
    measured, genes = ~np.isnan(profiles).any(axis=0), profiles.shape[1]
    levels = profiles[:, measured] - row_means(profiles[:, measured])
    design = cosine_design(course.time_h.to_numpy(), DAY_H, HARMONICS)
    terms, noise = np.full((1 + len(design), genes), np.nan), np.zeros((genes, genes))
    if course.time_h.nunique() < FEWEST_TIMES:
        terms[0, measured], unremoved = levels.mean(axis=0), design.mean(axis=1)
    else:
        fit, unremoved = regress(levels.T, design, ridge=RIDGE), np.zeros(len(design))
        terms[:, measured] = np.vstack([fit.intercept, fit.coefficients.T])
        # The ridge leaves the second harmonic's two terms about one degree of freedom.
        noise[np.ix_(measured, measured)] = fit.residuals @ fit.residuals.T / (len(course) - 4)
    return first.study, first.tissue, first["array"], terms[0], terms[1:], noise, unremoved


def weighted_mean(values: Array, weights: Array, shrinkage: float = 1e-9) -> Array:
    """Over the first axis, skipping NaN. `shrinkage` is the weight of an imagined zero."""
    each = weights.reshape(-1, *[1] * (values.ndim - 1)) * ~np.isnan(values)
    return np.nansum(values * each, axis=0) / (each.sum(axis=0) + shrinkage)


def shares_of_group(*labels: Array) -> Array:
    """One over the number of entries that have the same labels."""
    _, group, sizes = np.unique(
        np.column_stack(labels), axis=0, return_inverse=True, return_counts=True
    )
    return 1 / sizes[group]


def aligned_rhythms(courses: CourseFits) -> Array:
    """Each course's clock turned to the usual phase of peripheral tissues; the SCN keeps its lead.

    Studies run up to two hours early or late, and nothing in one sample shows which. Left in,
    those shifts would be learnt as marks of the platform or the tissue.
    """
    waves = courses.rhythm[:, 0::2] + 1j * courses.rhythm[:, 1::2]
    peripheral = courses.tissue != "scn"
    weights = shares_of_group(courses.study) * peripheral + 1e-9
    shifts = np.angle(np.nansum(waves[:, 0] * weighted_mean(waves[:, 0], weights).conj(), axis=1))
    shifts -= np.average(shifts, weights=weights)
    if not peripheral.all():
        shifts[~peripheral] -= shifts[~peripheral].mean()
    turned = waves * np.exp(-1j * shifts[:, None, None] * np.array([[1], [2]]))
    return np.stack([turned.real, turned.imag], axis=2).reshape(courses.rhythm.shape)
