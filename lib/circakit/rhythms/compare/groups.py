"""The groups of samples that `compare` fits apart: the conditions, in each level of a factor."""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.rhythms.compare.waves import drift_terms, shows_waves_within
from circakit.rhythms.conditions import Condition
from circakit.rhythms.model.covariates import group_numbers
from circakit.rhythms.options import NONE
from circakit.stats.arrays import Array, row_means
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress
from circakit.stats.sandwich import Clusters
from circakit.study import Study
from circakit.tables import cells

log = logging.getLogger(__name__)


class Groups(NamedTuple):
    """The study's `condition` names the groups: each level's conditions, reference first."""

    study: Study
    conditions: list[str]
    within: str | None
    levels: list[str]


def groups_of(study: Study, reference: str | None, within: str | None) -> Groups:
    names, sheet = study.condition_order, study.samples
    if len(names) < 2:
        raise InputError(
            "there is one condition, and nothing to compare. Give a table for each, or a "
            f"sample sheet ({option('samples')}) with a column `condition`, or name another "
            f"of its columns with {option('by')}."
        )
    if reference is not None and reference not in names:
        raise InputError(
            f"{option('reference', reference)} is none of the conditions, which are "
            f"{format_names(names, 12)}."
        )
    names = sorted(names, key=lambda name: name != reference)
    labels, order, levels = list(study.conditions), names, [""]
    if within is not None:
        column = _column(sheet, within)
        own, within = cells.as_text(column), str(column.name)
        cells.check_spelling(own)
        levels = list(dict.fromkeys(cells.as_text(column.sort_values())))
        if len(levels) < 2:
            raise InputError(f"{option('within', within)} needs two levels or more, but has one.")
        labels = list(map("{}: {}".format, own, labels))
        order = [f"{level}: {name}" for level in levels for name in names]
        if absent := [name for name in order if name not in set(labels)]:
            raise InputError(
                f"{option('within', within)} needs every condition in every level, but there "
                f"are no samples of {format_names(absent)}. Leave those out of the sample sheet."
            )
    sheet = sheet.assign(condition=pd.Categorical(labels, order, ordered=True))
    return Groups(replace(study, samples=sheet), names, within, levels)


def subjects_of(
    study: Study, groups: list[Condition], subject: str | None
) -> list[Clusters | None]:
    """A label that is in several groups is one subject who crosses over."""
    if subject is None:
        return [None] * len(groups)
    numbers = group_numbers(study.samples[subject])
    if single := [own.name for own in groups if np.ptp(numbers[own.columns]) == 0]:
        if len(single) < len(groups):
            raise InputError(
                f"{format_names(single)} has one {subject!r}, so its rhythm cannot be told from that "
                f"subject's own. To compare just these subjects, give {option('subject', NONE)}."
            )
        log.warning("There is one %r a condition: the results hold for these alone.", subject)
        return [None] * len(groups)
    crossing = (study.samples.groupby(numbers).condition.nunique() > 1).sum()
    log.info(
        "Repeated measures: %d of the %d subjects in %r are in more than one condition.",
        crossing, numbers.max() + 1, subject,
    )  # fmt: skip
    return [Clusters(numbers[own.columns], numbers.max() + 1) for own in groups]


def levelled(group: Condition, subjects: Clusters | None, period: float) -> Condition:
    """With the subjects moved to one level, for the figures and the sample checks."""
    if subjects is None or not shows_waves_within(subjects, group.times, period):
        return group
    values, ok = group.values.copy(), group.status == "ok"
    if ok.any():
        fit = regress(values[ok], cosine_design(group.times, period))
        rest = subjects.centred(np.nan_to_num(fit.residuals), 1.0 * ~fit.missing)
        values[ok] += rest - fit.residuals + row_means(fit.residuals)
    return group._replace(values=values)


def statuses(groups: list[Condition], subjects: list[Clusters | None], period: float) -> Array:
    """A row may be constant in some conditions, as a knocked-out gene is."""
    own = np.array([group.status for group in groups])
    for group, units, status in zip(groups, subjects, own, strict=True):
        needed = len(drift_terms(group.times, period)) + group.sample_terms.n_covariates + 4
        if len(group.times) < needed:
            raise InputError(
                f"the condition {group.name!r} has {len(group.times)} samples, but "
                f"measuring its noise takes {needed}."
            )
        present = ~np.isnan(group.values)
        status[present.sum(axis=1) < needed] = "too_few_values"
        if units:
            least = 1 + shows_waves_within(units, group.times, period)
            status[(units.sums(1.0 * present) >= least).sum(axis=1) < 2] = "too_few_values"
    obstacles = {
        "unexpressed": (own == "unexpressed").any(axis=0),
        "too_few_values": (own == "too_few_values").any(axis=0),
        "constant": (own == "constant").all(axis=0),
    }
    return np.select(list(obstacles.values()), list(obstacles), "ok")


def _column(sheet: pd.DataFrame, within: str) -> pd.Series:
    if not cells.has_column(sheet, cells.normalise_header(within)):
        raise InputError(
            f"{option('within', within)} names no column of the sample sheet, which has "
            f"{format_names(sheet.columns, 12)}."
        )
    return cells.column(sheet, cells.normalise_header(within))
