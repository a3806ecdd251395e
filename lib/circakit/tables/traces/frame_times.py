"""The times of a recording's frames: which columns tell them, and what they are counted from."""

import logging
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.tables import cells, roles
from circakit.tables.evidence import (
    DATE,
    are_serial,
    could_be_time,
    is_counter,
    is_sampling_design,
)
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, header_role, hours_per_unit, written_unit
from circakit.tables.samples.names import SheetNeededError
from circakit.tables.times import (
    Origin,
    Times,
    holds_numbers,
    is_time_cell,
    join_date_and_time,
    read_times,
)

log = logging.getLogger(__name__)


def holds_times(column: pd.Series, is_time: Callable[[str], bool] = is_time_cell) -> bool:
    """Say whether most of a column's first cells could be times."""
    filled = [cell for cell in cells.text_or_blank(column.iloc[:20]) if cell]
    return 2 * sum(map(is_time, filled)) > len(filled)


def find_headed_times(table: pd.DataFrame, options: ReadOptions) -> Array:
    """Mark the columns that are headed as times, and whose cells bear that out.

    A header such as `Day` or `T` may name a trace. Where it is over numbers that rise and fall, it
    is the time only if nothing else is. `Min` never is then, since it may head the least values.
    """
    headers = list(table.columns)
    is_sure, is_doubtful = np.zeros((2, len(headers)), dtype=bool)
    for i, header in enumerate(headers):
        if options.names(header) or not roles.is_frame_time_header(header):
            continue
        column = table.iloc[:, i]
        is_lettered = len(header) == 1 and i > 0 and headers[i - 1] == chr(ord(header) - 1)
        if holds_times(column) and not is_lettered:
            is_sure[i] = header_role(header) is Role.TIME or not _rises_and_falls(column)
            is_doubtful[i] = not roles.could_be_minimum(header)
    if is_sure.any() or not is_doubtful.any() or are_bare_times(table.iloc[:, 0]):
        return is_sure
    return is_doubtful


def are_bare_times(column: pd.Series) -> bool:
    """Say whether a column with no header of time holds times: it rises as a design does."""
    if not holds_numbers(column):
        return holds_times(column)
    header = str(column.name)
    counts_rows = header_role(header) is Role.ROW_NUMBER and is_counter(column)
    if counts_rows or roles.is_counter_header(header) or header_role(header) is Role.SAMPLE:
        return False
    with suppress(InputError):
        numbers = cells.as_numbers(column.to_frame())[:, 0]
        numbers = numbers[~np.isnan(numbers)]
        rises = len(numbers) > 1 and bool((np.diff(numbers) > 0).all())
        return rises and is_sampling_design(numbers)
    return False


def read_frame_times(
    time_columns: pd.DataFrame, options: ReadOptions, interval_min: float | None
) -> Array:
    """Return each row's time in hours, from one or more columns that tell the time.

    Numbers under a bare `Time` are minutes or frames as often as hours. So if the user has given
    `interval_min`, they show only the frames' order and gaps. Any other times must agree with it.
    """
    _refuse_separate_times(time_columns)
    column = _choose_time_column(time_columns, by_clock=options.lights_on is not None)
    header = str(column.name)
    try:
        times = read_times(column)
    except SheetNeededError as error:
        raise InputError(f"{error.cause}. Write the hours as numbers, under time_h.") from error
    if holds_numbers(column) and times.origin is Origin.START:
        if interval_min and hours_per_unit(header) is None:
            times = Times(
                _space_by_interval(cells.as_numbers(column.to_frame())[:, 0], interval_min)
            )
        elif cells.normalise_header(header) in ("timepoint", "time_point") and are_serial(
            times.hours
        ):
            return evenly_spaced_times(times.hours, options, interval_min)
        elif written_unit(header) is None:
            log.info("Took %s as the time in hours.", format_names([header]))
            if np.nanmax(times.hours, initial=0) < DAY_H:
                log.warning("That is under a day. If it counts days, as Excel does, head it days.")
    passed_midnight = np.diff(times.hours, prepend=times.hours[0]) < -12
    if times.origin is Origin.MIDNIGHT and passed_midnight.any():
        times = Times(times.hours + 24 * passed_midnight.cumsum(), Origin.FIRST_MIDNIGHT)
    if interval_min:
        _check_interval(times.hours, interval_min, time_columns.columns)

    if times.origin is Origin.FIRST_MIDNIGHT and options.lights_on is None:
        log.info("Time 0 is the first frame, %s.", column.iloc[int(times.hours.argmin())])
        return times.hours - times.hours.min()
    return times.since_lights_on(options.lights_on_h)


def evenly_spaced_times(frames: Array, options: ReadOptions, interval_min: float | None) -> Array:
    """Return the times of frames that are only numbered, or ask how far apart they are."""
    if not interval_min:
        raise InputError(
            "nothing gives the frames' times: a run such as 1, 2, 3 only counts them. Head their "
            f"column time_h, or give the minutes between frames with {option('interval')}."
        )
    times = Times(_space_by_interval(frames.astype(float), interval_min))
    return times.since_lights_on(options.lights_on_h)


def number_frames(times: Array) -> Array:
    """Number rising times from 0 on an even grid, skipping a number for each dropped frame."""
    if len(times) < 2:
        return np.arange(len(times))
    steps = np.diff(times)
    # Times rounded to 0.01 h make one-minute steps of 0.6 or 1.2, so the median would not do.
    usual_step = steps[steps < 1.75 * np.median(steps)].mean()
    return np.append(0, np.cumsum(np.maximum(np.round(steps / usual_step), 1))).astype(int)


def _rises_and_falls(column: pd.Series) -> bool:
    """Say whether numbers go both up and down often, as readings do and times do not."""
    steps = pd.to_numeric(column.astype(str), errors="coerce").diff()
    return bool(min((steps > 0).sum(), (steps < 0).sum()) > (steps.abs() > 0).sum() / 5)


def _space_by_interval(numbers: Array, interval_min: float) -> Array:
    is_known = ~np.isnan(numbers)
    distinct, positions = np.unique(numbers[is_known], return_inverse=True)
    times = np.full(len(numbers), np.nan)
    times[is_known] = number_frames(distinct)[positions] * interval_min / 60
    return times


def _check_interval(times: Array, interval_min: float, headers: pd.Index) -> None:
    distinct = np.unique(times[~np.isnan(times)])
    if len(distinct) < 2:
        return
    step_min = 60 * np.ptp(distinct) / number_frames(distinct)[-1]
    if not np.isclose(interval_min, step_min, rtol=0.02):
        raise InputError(
            f"{format_names(headers)} has the times, which step by {step_min:.3g} min, not "
            f"{interval_min:g}. Leave {option('interval')} out."
        )


def _refuse_separate_times(time_columns: pd.DataFrame) -> None:
    """Refuse traces that each stand beside times of their own, if those differ by over a frame."""
    for header in time_columns.columns[time_columns.columns.duplicated()].unique():
        columns = [read_times(column).hours for _, column in time_columns[header].items()]
        steps = np.diff(np.unique(columns[0]))
        if len(steps) and (np.ptp(columns, axis=0) > np.nanmedian(steps)).any():
            raise InputError(
                f"the columns headed {format_names([header])} hold different times. Give each "
                "trace a file of its own, or write a long table, with a row for each reading."
            )


def _choose_time_column(time_columns: pd.DataFrame, *, by_clock: bool) -> pd.Series:
    """Choose the finest column of elapsed time, or else, or if `by_clock`, the date and time."""
    numeric = [column for _, column in time_columns.items() if holds_numbers(column)]
    textual = [column for _, column in time_columns.items() if not holds_numbers(column)]
    finest = max(
        numeric,
        key=lambda column: (column.nunique(), written_unit(str(column.name)) or 0),
        default=None,
    )
    # A column that only counts the days cannot tell frames apart.
    if finest is None or (textual and (by_clock or finest.nunique() < textual[0].nunique())):
        return join_date_and_time(textual)
    units = {hours_per_unit(str(column.name)) for column in numeric} - {None}
    if len(units) > 1 and len(time_columns.drop_duplicates()) > 2 * finest.nunique():
        raise InputError(
            f"the time is split over {format_names(time_columns.columns)}, as in ClockLab's and "
            "other activity monitors' files, which are not read. Give it as one column, time_h."
        )
    return finest


def refuse_missing_header(headers: list[str]) -> None:
    """Refuse a table whose first line is a dated reading, and so names none of its columns."""
    if sum(bool(DATE.match(header)) for header in headers) == 1 and all(
        map(could_be_time, headers[:3])
    ):
        raise InputError(
            "the first line is a dated reading and no header, as in TriKinetics' DAM and other "
            "activity monitors' files, which are not read. Keep the date, the time and the "
            "channels, and write a header above each."
        )
