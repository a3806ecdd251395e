"""Repeated measures. `compare` takes the subjects as a random sample, and each as a cluster."""

import logging

import numpy as np

from circakit.errors import InputError, format_names, option
from circakit.rhythms.conditions import Condition
from circakit.rhythms.model.covariates import group_numbers
from circakit.rhythms.options import NONE
from circakit.stats.arrays import Array, row_means
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import orthonormal_basis
from circakit.stats.regression import regress
from circakit.stats.sandwich import Clusters
from circakit.study import Study

log = logging.getLogger(__name__)

# Subjects get levels of their own only if those leave this share of any cosine's variance.
LEAST_WITHIN_SUBJECTS = 0.3


def subject_clusters(
    study: Study, groups: list[Condition], column: str | None
) -> list[Clusters | None]:
    """Give each group's subjects, from this column of the sheet; or None for every group.

    A label that is in several groups is one subject who crosses over.
    """
    if column is None:
        return [None for _ in groups]
    labels = group_numbers(study.samples[column])
    with_one_subject = [group.name for group in groups if np.ptp(labels[group.columns]) == 0]
    if len(with_one_subject) == len(groups):
        log.warning(
            "Each condition has only one %r, so the results hold for these individuals alone.",
            column,
        )
        return [None for _ in groups]
    if with_one_subject:
        raise InputError(
            f"{format_names(with_one_subject)} has one {column!r}, so a change could be a quirk of "
            "that individual. To compare just these individuals, give "
            f"{option('subject', NONE)}."
        )
    n_subjects = labels.max() + 1
    n_crossing = (study.samples.groupby(labels).condition.nunique() > 1).sum()
    log.info(
        "Repeated measures: %d of the %d subjects in %r are in more than one condition.",
        n_crossing,
        n_subjects,
        column,
    )
    return [Clusters(labels[group.columns], n_subjects) for group in groups]


def rhythm_shows_within(subjects: Clusters, times: Array, period: float) -> bool:
    """Say whether a cosine of any peak can still be seen once each subject's mean is removed.

    It cannot if each subject was sampled at one time of day, or at a few that are close.
    """
    terms = cosine_design(times, period)
    terms = orthonormal_basis(terms - terms.mean(axis=1, keepdims=True))
    within = subjects.centre(terms, np.ones(len(times)))
    least_share = np.linalg.svd(within, compute_uv=False).min() ** 2
    return bool(least_share > LEAST_WITHIN_SUBJECTS)


def remove_subject_levels(group: Condition, subjects: Clusters | None, period: float) -> Condition:
    """Move a group's subjects to one level, for the figures and the sample checks."""
    if subjects is None or not rhythm_shows_within(subjects, group.times, period):
        return group
    values = group.values.copy()
    testable = group.status == "ok"
    if testable.any():
        fit = regress(values[testable], cosine_design(group.times, period))
        centred = subjects.centre(np.nan_to_num(fit.residuals), (~fit.missing).astype(float))
        values[testable] += centred - fit.residuals + row_means(fit.residuals)
    return group._replace(values=values)
