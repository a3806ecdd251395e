"""`circakit clock --groups`: from a sheet and its stamps to a verdict on each condition."""

import logging

import numpy as np
import pandas as pd

from circakit.errors import check_choice, option
from circakit.stats.arrays import Array
from circakit.tables.options import ReadOptions
from circakit.tables.samples.controls import find_control
from circakit.tables.samples.design import add_times_and_conditions, time_column
from circakit.tables.samples.names import holds_time
from circakit.timing.groups import Group, judge_groups
from circakit.timing.model import ClockModel

log = logging.getLogger(__name__)


def design_of(samples: pd.DataFrame, options: ReadOptions, *, declared: bool) -> pd.DataFrame:
    """`condition`, and `stated_time_h`, which is empty unless a column or the names give it."""
    timed = time_column(samples) is not None or all(map(holds_time, samples["sample"].astype(str)))
    design = add_times_and_conditions(
        samples if timed else samples.assign(time_h=0.0), options, declared=declared
    )
    return design[["condition"]].assign(stated_time_h=design.time_h if timed else np.nan)


def verdicts(
    stamps: pd.DataFrame,
    design: pd.DataFrame,
    profiles: Array,
    model: ClockModel,
    *,
    reference: str | None,
    tissue: str | None,
    cohort: bool,
) -> pd.DataFrame:
    """A profile that is all NaN counts for nothing."""
    groups, usable = [], stamps.time_h.notna().to_numpy() & ~np.isnan(profiles).all(axis=1)
    for name in design.condition.cat.categories:
        own = usable & (design.condition == name).to_numpy()
        stated = design.stated_time_h.to_numpy()[own] if design.stated_time_h.count() else None
        told, ok = stamps.time_h.to_numpy()[own], (stamps.status == "ok").to_numpy()[own]
        groups.append(Group(name, profiles[own], stated, told, ok))
    if reference is not None:
        check_choice("reference", reference, [group.name for group in groups])
    elif (reference := _likely_reference(groups)) is not None:
        log.info("The reference is %r; %s names another.", reference, option("reference"))
    return judge_groups(groups, model, reference=reference, tissue=tissue, cohort=cohort)


def _likely_reference(groups: list[Group]) -> str | None:
    """Time courses need none, and may be different tissues, so only a control's name makes one."""
    if len(groups) == 1:
        return None
    first = None if all(group.is_course for group in groups) else groups[0].name
    return find_control(group.name for group in groups) or first
