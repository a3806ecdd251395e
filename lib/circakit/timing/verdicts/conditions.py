"""The steps of `circakit clock --groups`, from a sheet and its stamps to the verdicts."""

import logging

import numpy as np
import pandas as pd

from circakit.errors import check_choice, option
from circakit.tables.options import ReadOptions
from circakit.tables.samples.controls import find_control
from circakit.tables.samples.design import add_times_and_conditions, time_column
from circakit.tables.samples.names import holds_time
from circakit.timing.clock import ClockOptions, StampedStudy
from circakit.timing.inputs.scales import read_profiles
from circakit.timing.result import TimeStamps
from circakit.timing.shipped.model import ClockModel
from circakit.timing.verdicts.judge import Group, judge_groups

log = logging.getLogger(__name__)


def read_design(samples: pd.DataFrame, options: ReadOptions, *, users_sheet: bool) -> pd.DataFrame:
    """Return each sample's `condition` and `stated_time_h`.

    The times are NaN unless a column or the samples' names give them. `users_sheet` says that the
    user wrote the sheet, so that its columns can be taken at their word.
    """
    timed = time_column(samples) is not None or all(map(holds_time, samples["sample"].astype(str)))
    if not timed:
        samples = samples.assign(time_h=0.0)  # The reader of designs insists on times.
    design = add_times_and_conditions(samples, options, declared=users_sheet)
    return design[["condition"]].assign(stated_time_h=design.time_h if timed else np.nan)


def judge_conditions(
    stamped: StampedStudy,
    design: pd.DataFrame,
    model: ClockModel,
    options: ClockOptions,
    reference: str | None,
) -> TimeStamps:
    """Add to a study's stamps a verdict on each condition's clock."""
    groups = _split_by_condition(stamped, design, model)
    reference = _choose_reference(groups, reference)
    verdicts = judge_groups(
        groups, model, reference=reference, tissue=options.tissue, cohort=options.cohort
    )
    result = TimeStamps(stamped.stamps, verdicts, design)
    for line in result.verdicts:
        log.info("%s", line)
    return result


def _split_by_condition(
    stamped: StampedStudy, design: pd.DataFrame, model: ClockModel
) -> list[Group]:
    """Group the samples that have a time, and are neither blood nor possibly Ct values."""
    # Samples that are compared with each other must be read on one scale.
    profiles, _, maybe_ct = read_profiles(
        stamped.values, stamped.gene_indices, model, stamped.scale, one_scale=True
    )
    predicted = stamped.stamps.time_h.to_numpy()
    reliable = (stamped.stamps.status == "ok").to_numpy()
    stated = design.stated_time_h.to_numpy()
    timed = design.stated_time_h.notna().any()
    left_out = np.isnan(predicted) | np.isnan(profiles).all(axis=1) | stamped.is_blood | maybe_ct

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
