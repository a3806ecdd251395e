"""The steps of `circakit clock --groups`, from a sheet and its stamps to the verdicts."""

import logging

import numpy as np
import pandas as pd

from circakit.errors import check_choice, option
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.tables.options import ReadOptions
from circakit.tables.samples.controls import find_control
from circakit.tables.samples.design import add_times_and_conditions, time_column
from circakit.tables.samples.names import holds_time
from circakit.timing.clock import ClockOptions
from circakit.timing.result import TimeStamps
from circakit.timing.shipped.model import ClockModel
from circakit.timing.verdicts.judge import Group, judge_groups

log = logging.getLogger(__name__)


def read_design(samples: pd.DataFrame, options: ReadOptions, *, has_sheet: bool) -> pd.DataFrame:
    """Return each sample's `condition` and `stated_time_h`.

    The times are NaN unless a column or the samples' names give them.
    """
    timed = time_column(samples) is not None or all(map(holds_time, samples["sample"].astype(str)))
    if not timed:
        samples = samples.assign(time_h=0.0)  # The reader of designs insists on times.
    design = describe_samples(samples, options, has_sheet=has_sheet)
    return design[["condition"]].assign(stated_time_h=design.time_h if timed else np.nan)


def describe_samples(
    samples: pd.DataFrame, options: ReadOptions, *, has_sheet: bool
) -> pd.DataFrame:
    """Give the samples their `time_h` and `condition`, taking the user's own sheet at its word."""
    # A sheet with an `organism` column is a GEO series matrix, which the user did not write.
    users_sheet = has_sheet and "organism" not in samples
    return add_times_and_conditions(samples, options, declared=users_sheet)


def judge_conditions(
    stamps: pd.DataFrame,
    profiles: Array,
    design: pd.DataFrame,
    model: ClockModel,
    options: ClockOptions,
    reference: str | None,
) -> TimeStamps:
    """Add to a study's stamps their design, and a verdict on each condition's clock.

    `profiles` is (samples, genes), and all NaN for a sample that should not count.
    """
    groups = _split_by_condition(stamps, profiles, design)
    reference = _choose_reference(groups, reference)
    verdicts = judge_groups(
        groups, model, reference=reference, tissue=options.tissue, cohort=options.cohort
    )
    stamps = stamps.assign(
        condition=design.condition.astype(str).to_numpy(),
        stated_time_h=design.stated_time_h.to_numpy(),
    )
    result = TimeStamps(stamps, verdicts, design)
    for line in result.verdicts:
        log.info("%s", line)
    for line in result.alerts:
        log.warning("%s", line)
    return result


def _split_by_condition(stamps: pd.DataFrame, profiles: Array, design: pd.DataFrame) -> list[Group]:
    """Group the samples that have a time and a profile."""
    predicted = stamps.time_h.to_numpy()
    reliable = (stamps.status == "ok").to_numpy()
    margins = ((stamps.high_h - stamps.time_h) % DAY_H).to_numpy()
    stated = design.stated_time_h.to_numpy()
    timed = design.stated_time_h.notna().any()
    left_out = np.isnan(predicted) | np.isnan(profiles).all(axis=1)

    groups = []
    for name in design.condition.cat.categories:
        rows = ~left_out & (design.condition == name).to_numpy()
        groups.append(
            Group(
                name=name,
                profiles=profiles[rows],
                stated=stated[rows] if timed else None,
                predicted=predicted[rows],
                reliable=reliable[rows],
                margins=margins[rows],
            )
        )
    return groups


def _choose_reference(groups: list[Group], reference: str | None) -> str | None:
    """Take the user's reference, or else a condition named like a control, or else the first.

    Time courses need no reference, and may be different tissues, so the first is not taken there.
    """
    names = [group.name for group in groups]
    if reference is not None:
        check_choice("reference", reference, names)
        return reference
    if len(groups) == 1:
        return None
    fallback = None if all(group.is_course for group in groups) else names[0]
    reference = find_control(names) or fallback
    if reference is not None:
        log.info("The reference is %r. Give %s to choose another.", reference, option("reference"))
    return reference
