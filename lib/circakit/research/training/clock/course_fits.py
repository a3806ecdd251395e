"""Each time course of the training studies, reduced to a baseline, a rhythm and its noise.

A course is one tissue of one study under one condition.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from circakit.research.datasets.timed_samples import profiles_of
from circakit.stats.arrays import Array, row_means
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress
from circakit.timing.shipped.mixture import CLOCK_HARMONICS

# A ridge penalty on the second harmonic, which four time points do not determine.
SECOND_HARMONIC_RIDGE = np.array([0, 0, 1, 1])
# A course of fewer times teaches only its tissue's baseline.
FEWEST_TIMES_FOR_RHYTHM = 4


class CourseFits(NamedTuple):
    """A harmonic regression of each course. A gene that a course did not measure is NaN."""

    study: Array  # (courses,)
    tissue: Array  # (courses,)
    is_array: Array  # (courses,): whether the platform is a microarray, and not sequencing.
    baseline: Array  # (courses, genes)
    rhythm: Array  # (courses, terms, genes), and all NaN for a course with too few times.
    noise: Array  # (courses, genes, genes): the residuals' covariance.
    # (courses, terms): how much of each of the rhythm's terms is still in the baseline. That is
    # none, unless the course has too few times for its rhythm to be fitted.
    rhythm_in_baseline: Array

    @classmethod
    def fit(cls, samples: pd.DataFrame) -> Self:
        """Fit every course in a table of timed samples."""
        rows = [_fit_course(course) for _, course in samples.groupby("course")]
        return cls(*map(np.array, zip(*rows, strict=True)))

    @property
    def has_rhythm(self) -> Array:
        """Whether each course had the times for its rhythm to be fitted."""
        return np.asarray(~np.isnan(self.rhythm).all(axis=(1, 2)))

    def with_rhythms(self) -> Self:
        """Keep the courses whose rhythm was fitted."""
        return self._select(self.has_rhythm)

    def without(self, *studies: str) -> Self:
        """Leave out the courses of these studies."""
        return self._select(~np.isin(self.study, studies))

    def _select(self, kept: Array) -> Self:
        return type(self)(*(column[kept] for column in self))


def _fit_course(course: pd.DataFrame) -> tuple[object, ...]:
    """Return one course's entry in each field of CourseFits."""
    profiles = profiles_of(course)
    measured = ~np.isnan(profiles).any(axis=0)
    levels = profiles[:, measured] - row_means(profiles[:, measured])
    design = cosine_design(course.time_h.to_numpy(), DAY_H, CLOCK_HARMONICS)

    n_genes = profiles.shape[1]
    baseline = np.full(n_genes, np.nan)
    rhythm = np.full((len(design), n_genes), np.nan)
    noise = np.zeros((n_genes, n_genes))
    if course.time_h.nunique() < FEWEST_TIMES_FOR_RHYTHM:
        baseline[measured] = levels.mean(axis=0)
        rhythm_in_baseline = design.mean(axis=1)
    else:
        fit = regress(levels.T, design, ridge=SECOND_HARMONIC_RIDGE)
        baseline[measured] = fit.intercept
        rhythm[:, measured] = fit.coefficients.T
        # The ridge leaves the second harmonic's two terms about one degree of freedom.
        noise[np.ix_(measured, measured)] = fit.residuals @ fit.residuals.T / (len(course) - 4)
        rhythm_in_baseline = np.zeros(len(design))
    first = course.iloc[0]
    return first.study, first.tissue, first["array"], baseline, rhythm, noise, rhythm_in_baseline


def weighted_mean(values: Array, weights: Array, shrinkage: float = 1e-9) -> Array:
    """Average over the first axis, skipping NaN. `shrinkage` is the weight of an imagined zero."""
    cell_weights = weights.reshape(-1, *[1] * (values.ndim - 1)) * ~np.isnan(values)
    return np.nansum(values * cell_weights, axis=0) / (cell_weights.sum(axis=0) + shrinkage)


def inverse_group_sizes(*labels: Array) -> Array:
    """Weight each entry by one over the number of entries that have all the same labels."""
    _, group, sizes = np.unique(
        np.column_stack(labels), axis=0, return_inverse=True, return_counts=True
    )
    return 1 / sizes[group]


def to_phasors(rhythms: Array) -> Array:
    """Write rhythms (n, terms, genes) as cosine + i sine, which is (n, harmonics, genes)."""
    return rhythms[:, 0::2] + 1j * rhythms[:, 1::2]


def from_phasors(phasors: Array) -> Array:
    """Undo `to_phasors`."""
    return np.stack([phasors.real, phasors.imag], axis=2).reshape(
        len(phasors), -1, phasors.shape[2]
    )


def align_rhythms(courses: CourseFits) -> Array:
    """Turn each course's rhythm to the usual phase of peripheral tissues. The SCN keeps its lead.

    Studies run up to two hours early or late, and nothing in one sample shows which. Left in,
    those shifts would be learnt as marks of the platform or the tissue.
    """
    phasors = to_phasors(courses.rhythm)
    first_harmonic = phasors[:, 0]
    peripheral = courses.tissue != "scn"
    weights = inverse_group_sizes(courses.study) * peripheral + 1e-9
    usual = weighted_mean(first_harmonic, weights)
    angles = np.angle(np.nansum(first_harmonic * usual.conj(), axis=1))
    angles -= np.average(angles, weights=weights)
    if not peripheral.all():
        angles[~peripheral] -= angles[~peripheral].mean()
    harmonics = np.arange(1, CLOCK_HARMONICS + 1)[:, None]
    return from_phasors(phasors * np.exp(-1j * angles[:, None, None] * harmonics))
