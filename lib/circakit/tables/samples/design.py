"""Each sample's time and condition: from a column if there is one, and otherwise from its name."""

import logging
import re
from contextlib import suppress

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.tables import cells
from circakit.tables.evidence import (
    CLOCK_TIME,
    DATE,
    LONGEST_UNSTATED_SPAN,
    are_serial,
    is_date_and_time,
)
from circakit.tables.options import POOLED, ReadOptions
from circakit.tables.roles import (
    SUBJECT_WORDS,
    Role,
    header_role,
    hours_per_unit,
    is_stamp_header,
    matching_headers,
)
from circakit.tables.samples.names import groups_from_names, holds_time
from circakit.tables.times import (
    Origin,
    Times,
    holds_numbers,
    is_time_cell,
    join_date_and_time,
    read_names,
    read_times,
)

log = logging.getLogger(__name__)

# A column with one of these roles might hold conditions that the user has not pointed out.
_GROUPING_ROLES = (Role.GROUP, Role.DAY, Role.FEATURE, Role.OTHER)


def add_times_and_conditions(
    samples: pd.DataFrame, options: ReadOptions, *, declared: bool
) -> pd.DataFrame:
    """Give the samples `time_h` and `condition`, and convert their other numbers from text.

    `declared` says that the user has described the samples, as in a sheet. That is taken at its
    word, even where it pools groups. Otherwise groups that would be pooled are refused.
    """
    names = cells.clean_labels(samples["sample"])
    column = time_column(samples)
    if declared and column is None and not any(map(holds_time, names)):
        raise InputError(
            "there is no time in the samples' names, and none of the columns "
            f"{format_names(samples.columns, 12)} is headed as one. Name the right one time_h."
        )
    times = sample_hours(samples, options)
    # These are the labels in which groups may be written: the names, or times such as WT_ZT4.
    labels = names
    if column is not None and not declared and not holds_numbers(column):
        labels = cells.clean_labels(column)
    labels_hold_times = column is None or all(
        holds_time(label, explicit=True) and not DATE.match(label) for label in labels
    )

    conditions = _find_conditions(
        samples, times, labels, options, labels_hold_times=labels_hold_times, declared=declared
    )
    design = pd.DataFrame({"sample": names, "time_h": times, "condition": conditions})
    has_subjects = matching_headers(samples.columns, SUBJECT_WORDS)
    if not has_subjects and options.by != POOLED and _names_repeat_as_wells_do(design):
        design["subject"] = names
    others = samples.drop(columns=["sample", "time_h", "condition"], errors="ignore")
    converted = {header: cells.infer_numbers(entries) for header, entries in others.items()}
    return design.join(pd.DataFrame(converted))


def _names_repeat_as_wells_do(design: pd.DataFrame) -> bool:
    """Say whether the names number the replicates, as m1 and m2 do, yet each repeats at its time.

    Samples of one name are then technical replicates, which must not count as independent.
    """
    distinct = design.drop_duplicates()
    stems = distinct.assign(sample=distinct["sample"].str.replace(r"\d+", "", regex=True))
    return len(distinct) < len(design) and distinct["sample"].is_unique and stems.duplicated().any()


def sample_hours(samples: pd.DataFrame, options: ReadOptions) -> Array:
    """Return each sample's time in hours, from a column or else from its name."""
    names = cells.clean_labels(samples["sample"])
    column = time_column(samples)
    times = read_names(names) if column is None else _checked_times(column, names)
    hours = times.since_lights_on(options.lights_on_h)
    # With no date to say otherwise, a time before lights-on is late in the cycle.
    return np.where(hours < 0, hours + DAY_H, hours) if times.origin is Origin.MIDNIGHT else hours


def time_column(samples: pd.DataFrame) -> pd.Series | None:
    """Return the column of times, with their dates, or None if the samples' names must give them.

    Among several, only `time_h` settles which it is. Stamps of date and time come last, after the
    names, since they may record something other than the sampling.
    """
    columns = [column for _, column in samples.items()]
    stamps = [column for column in columns if is_stamp_header(str(column.name))]
    stated = [
        column
        for column in columns
        if header_role(str(column.name)) is Role.TIME and not is_stamp_header(str(column.name))
    ]
    stated = [column for column in stated if cells.same_header(column.name, "time_h")] or stated
    if len(stated) > 1:  # Beside ZT, the clock only records when that was.
        stated = [column for column in stated if not _is_clock(column)] or stated
    if len(stated) > 1:
        headers = format_names(column.name for column in stated)
        raise InputError(f"{headers} could each be the time. Name the right one time_h.")
    if stated:
        return join_date_and_time([stated[0], *stamps]) if _is_clock(stated[0]) else stated[0]

    names = cells.clean_labels(samples["sample"])
    if any(map(is_date_and_time, names)) and all(map(DATE.match, names)):
        return samples["sample"]
    if not stamps or all(holds_time(name, explicit=True) for name in names):
        return None
    column = join_date_and_time(sorted(stamps, key=lambda c: header_role(str(c.name)) is Role.DAY))
    labels = cells.text_or_blank(column)
    is_headed = header_role(str(column.name)) is Role.TIME
    # A date alone is no time of sampling, and nor is "morning".
    has_times = any(
        is_date_and_time(label) or (is_headed and is_time_cell(label)) for label in labels
    )
    return column if has_times else None


def _is_clock(column: pd.Series) -> bool:
    return bool(CLOCK_TIME.fullmatch(str(column.iloc[0])))


def _checked_times(column: pd.Series, names: list[str]) -> Times:
    """Read the times, and refuse gaps, or numbers that may well be no hours."""
    times, origin = read_times(column, names)
    if np.isnan(times).any():
        raise InputError(
            f"{column.name} is empty for {format_names(np.array(names)[np.isnan(times)])}. Give a "
            f"sample sheet ({option('samples')}) with a time for every sample that it lists."
        )
    has_no_unit = hours_per_unit(str(column.name)) is None and holds_numbers(column)
    if has_no_unit and are_serial(times):
        raise InputError(
            f"{format_names([column.name])} could hold hours or serial numbers. If they are hours, "
            "name it time_h."
        )
    if has_no_unit and origin is Origin.START and np.ptp(times) > LONGEST_UNSTATED_SPAN:
        raise InputError(
            f"{format_names([column.name])} runs to {times.max():g}, and names no unit. Head it "
            "time_h or time_min, or write times of day as 08:00."
        )
    return Times(times, origin)


def _find_conditions(
    samples: pd.DataFrame,
    times: Array,
    labels: list[str],
    options: ReadOptions,
    *,
    labels_hold_times: bool,
    declared: bool,
) -> pd.Categorical:
    """Take conditions from `by`, `condition`, a column such as `genotype`, or else the labels."""
    conditions = [""] * len(samples)
    if options.by == POOLED and not cells.has_column(samples, POOLED):
        return _as_ordered(conditions)
    column = _stated_condition_column(samples, options.by)
    if column is not None and (column.astype(object).fillna("") != "").any():
        conditions = cells.required_text(column)
        declared = True
    elif not declared:
        dividing = _dividing_columns(samples, times, conditions, options)
        usual = [other for other in dividing if options.role(str(other.name)) is Role.GROUP]
        column = usual[0] if usual else None
        if column is not None:
            conditions = cells.required_text(column)
            log.info("Took the conditions from the column %r.", column.name)
        elif labels_hold_times:
            conditions = groups_from_names(labels)
    cells.check_spelling(conditions)

    # Anything else that divides a condition's samples into groups would be pooled.
    pooled = [repr(other.name) for other in _dividing_columns(samples, times, conditions, options)]
    if len(set(conditions)) == 1 and (
        groups := _groups_in_labels(labels, times, labels_hold_times)
    ):
        pooled.append(f"the names ({format_names(groups)})")
    if pooled and not declared:
        groupings = pooled if column is None else [repr(column.name), *pooled]
        raise InputError(
            f"the samples fall into groups by {' and by '.join(groupings)}. Name the column of "
            f"conditions with {option('by')}, or pool them with {option('by', POOLED)}."
        )
    if pooled:
        log.warning(
            "The groups in %s are pooled. To analyse them apart, name their column with %s.",
            " and in ".join(pooled),
            option("by"),
        )
    return _as_ordered(conditions, column)


def _stated_condition_column(samples: pd.DataFrame, by: str | None) -> pd.Series | None:
    """Return the column that `by` names, or else `condition` if there is one."""
    header = by or "condition"
    if cells.has_column(samples, header):
        return cells.get_column(samples, header)
    if by:
        raise InputError(
            f"{option('by')} names a column of the sample sheet, but there is no {by!r} "
            f"among {format_names(samples.columns, 12)}."
        )
    return None


def _as_ordered(conditions: list[str], column: pd.Series | None = None) -> pd.Categorical:
    """Order the conditions as their column does if it is ordered, or else as they first appear."""
    order = conditions
    if column is not None and isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        order = [conditions[i] for i in np.argsort(column.cat.codes.to_numpy(), kind="stable")]
    return pd.Categorical(conditions, list(dict.fromkeys(order)), ordered=True)


def _dividing_columns(
    samples: pd.DataFrame, times: Array, conditions: list[str], options: ReadOptions
) -> list[pd.Series]:
    """List the columns that divide some condition into parallel time courses."""
    return [
        column
        for header, column in samples.items()
        if options.role(str(header)) in _GROUPING_ROLES
        and _are_parallel_courses(cells.clean_labels(column), times, conditions)
    ]


def _groups_in_labels(labels: list[str], times: Array, labels_hold_times: bool) -> list[str]:
    """List the groups that labels such as WT_ZT4, or WT_1 and KO_1, show."""
    if labels_hold_times:
        with suppress(InputError):
            return sorted(set(groups_from_names(labels)) - {""})
        return []
    stems = [re.sub(r"[\W_]*\d.*", "", label) for label in labels]
    # Single letters are the rows of a plate, more often than not.
    if min(map(len, stems)) > 1 and _are_parallel_courses(stems, times, [""] * len(stems)):
        return sorted(set(stems))
    return []


def _are_parallel_courses(levels: list[str], times: Array, conditions: list[str]) -> bool:
    """Say whether, within some condition, two or more levels are time courses of their own.

    Each must cover over half of the condition's span, and together they must hold over half of
    its samples. Days that follow one another, or notes on a few samples, do not.
    """
    table = pd.DataFrame({"level": levels, "time": times})
    for _, condition in table.groupby(np.array(conditions)):
        by_level = condition.groupby("level").time.agg(["min", "max", "size"])
        is_long = by_level["max"] - by_level["min"] > np.ptp(condition.time) / 2
        is_large = by_level["size"] >= min(4, len(condition) // 2)
        course_sizes = by_level["size"][is_long & is_large]
        if len(course_sizes) > 1 and 2 * course_sizes.sum() > len(condition):
            return True
    return False
