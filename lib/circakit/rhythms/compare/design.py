"""Which groups of samples `compare` sets against each other, and which rows it can test.

A group is one condition in one level of a second factor, such as the knock-outs in liver. Without
that factor there is one level, and the groups are the conditions.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.rhythms.compare.condition_model import drift_terms
from circakit.rhythms.compare.subjects import rhythm_shows_within
from circakit.rhythms.conditions import Condition
from circakit.stats.arrays import Array
from circakit.stats.sandwich import Clusters
from circakit.study import Study
from circakit.tables import cells

# A mesor, a cosine and a sine take three values, and the noise needs one more.
FEWEST_VALUES_FOR_NOISE = 4


class ComparisonDesign(NamedTuple):
    """A study's groups, in the order that they are compared."""

    study: Study  # Its `condition` names the groups: the first level's, then the second's.
    conditions: list[str]  # With the reference first.
    within: str | None  # The second factor's column, as the sheet spells it.
    levels: list[str]  # One empty name if there is no second factor.

    @property
    def level_slices(self) -> list[slice]:
        """Where each level's groups are, in a list of all the groups."""
        size = len(self.conditions)
        return [slice(level * size, (level + 1) * size) for level in range(len(self.levels))]


def comparison_design(study: Study, reference: str | None, within: str | None) -> ComparisonDesign:
    """Put the reference first, and label each sample with its group."""
    conditions = _reference_first(study.condition_order, reference)
    if within is None:
        study = _label_groups(study, list(study.conditions), conditions)
        return ComparisonDesign(study, conditions, None, [""])

    column = _factor_column(study.samples, within)
    within = str(column.name)
    sample_levels = cells.required_text(column)
    cells.check_spelling(sample_levels)
    levels = list(dict.fromkeys(cells.required_text(column.sort_values())))
    if len(levels) < 2:
        raise InputError(f"{option('within', within)} needs two levels or more, but has one.")
    labels = [
        f"{level}: {condition}"
        for level, condition in zip(sample_levels, study.conditions, strict=True)
    ]
    groups = [f"{level}: {condition}" for level in levels for condition in conditions]
    if empty := [group for group in groups if group not in labels]:
        raise InputError(
            f"{option('within', within)} needs every condition in every level, but there "
            f"are no samples of {format_names(empty)}. Leave those out of the sample sheet."
        )
    return ComparisonDesign(_label_groups(study, labels, groups), conditions, within, levels)


def comparison_statuses(
    conditions: list[Condition], subjects: list[Clusters | None], period: float
) -> Array:
    """Mark each row "ok" if it can be compared between these conditions, or else say why not.

    It needs enough values in every condition. It may be constant in some of them, as a knocked-out
    gene is.
    """
    statuses = np.array([condition.status for condition in conditions])
    for status, condition, clusters in zip(statuses, conditions, subjects, strict=True):
        status[_has_too_few_values(condition, clusters, period)] = "too_few_values"
    obstacles = {
        "unexpressed": (statuses == "unexpressed").any(axis=0),
        "too_few_values": (statuses == "too_few_values").any(axis=0),
        "constant": (statuses == "constant").all(axis=0),
    }
    return np.select(list(obstacles.values()), list(obstacles), default="ok")


def take_rows(condition: Condition, chosen: Array) -> Condition:
    """Keep only the chosen rows of a condition."""
    return condition._replace(
        values=condition.values[chosen],
        status=condition.status[chosen],
        sample_terms=condition.sample_terms.rows(chosen),
    )


def _reference_first(conditions: list[str], reference: str | None) -> list[str]:
    if len(conditions) < 2:
        raise InputError(
            "there is one condition, and nothing to compare. Give a table for each, or a "
            f"sample sheet ({option('samples')}) with a column `condition`, or name another "
            f"of its columns with {option('by')}."
        )
    if reference is None:
        return conditions
    if reference not in conditions:
        raise InputError(
            f"{option('reference', reference)} is none of the conditions, which are "
            f"{format_names(conditions, 12)}."
        )
    return [reference, *(name for name in conditions if name != reference)]


def _factor_column(sheet: pd.DataFrame, within: str) -> pd.Series:
    header = cells.normalise_header(within)
    if not cells.has_column(sheet, header):
        raise InputError(
            f"{option('within', within)} names no column of the sample sheet, which has "
            f"{format_names(sheet.columns, 12)}."
        )
    return cells.get_column(sheet, header)


def _label_groups(study: Study, labels: list[str], order: list[str]) -> Study:
    """Write each sample's group as its condition, which is what `prepare` splits a study by."""
    groups = pd.Categorical(labels, order, ordered=True)
    return replace(study, samples=study.samples.assign(condition=groups))


def _has_too_few_values(condition: Condition, subjects: Clusters | None, period: float) -> Array:
    """Mark the rows whose noise cannot be measured, and refuse a condition in which none could."""
    n_other_terms = len(drift_terms(condition.times, period)) + condition.sample_terms.n_covariates
    needed = FEWEST_VALUES_FOR_NOISE + n_other_terms
    if len(condition.times) < needed:
        raise InputError(
            f"the condition {condition.name!r} has {len(condition.times)} samples, but it takes "
            f"{needed} to fit a rhythm and measure the noise about it."
        )
    present = ~np.isnan(condition.values)
    too_few = present.sum(axis=1) < needed
    if subjects is not None:
        # The errors come from the scatter between subjects, so two must have a say. Where each has
        # its own level, that uses up one of its values.
        values_needed = 2 if rhythm_shows_within(subjects, condition.times, period) else 1
        n_subjects = (subjects.sums(present.astype(float)) >= values_needed).sum(axis=1)
        too_few |= n_subjects < 2
    return too_few
