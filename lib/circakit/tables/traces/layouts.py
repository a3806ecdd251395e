"""Arranging one table of traces as a Study, whether they are in columns, in rows, or long."""

import logging

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.layout.header_rows import merge_header_rows
from circakit.tables.options import ReadOptions
from circakit.tables.roles import (
    Role,
    header_role,
    is_bookkeeping_header,
    is_frame_number_header,
    is_frame_time_header,
)
from circakit.tables.samples.names import holds_time
from circakit.tables.traces.frame_times import could_be_time, read_frame_times
from circakit.tables.traces.matrix import empty_matrix, make_recording

log = logging.getLogger(__name__)

# Plate readers write these for a reading that is off their scale, or masked.
OFF_SCALE = ("?????", "OVRFLW", "OVER", "Overflow", "MISSED", "#SAT")
_NAMING_ROLES = (Role.UNIT, Role.FEATURE, Role.ROW_NUMBER)


def arrange_traces(table: pd.DataFrame, options: ReadOptions, interval_min: float | None) -> Study:
    """Make a Study of a table of traces. With `interval_min`, it needs no times."""
    table = table.mask(table.isin(OFF_SCALE)).reset_index(drop=True)
    if options.layout is not None:
        traces_in_rows = options.layout == "rows"
    elif interval_min:
        # A bare matrix has numbers both ways, so only a column of names can show that it is turned.
        traces_in_rows = _starts_with_names(table) and _traces_are_in_rows(table)
    else:
        traces_in_rows = _traces_are_in_rows(table)
    if traces_in_rows:
        return _from_trace_rows(table, options, interval_min)

    is_time = _find_time_columns(list(table.columns))
    if interval_min and not is_time.any():
        table = merge_header_rows(table, ())
        is_time = np.array(
            [
                is_frame_number_header(header) and cells.are_whole_numbers(column)
                for header, column in table.items()
            ]
        )
        if not is_time.any():
            return _from_trace_columns(table, np.arange(len(table)) * interval_min / 60)
    return _from_timed_rows(table, is_time, options, interval_min)


def _starts_with_names(table: pd.DataFrame) -> bool:
    return header_role(table.columns[0]) is Role.UNIT or not cells.mostly_numbers(table.iloc[:, 0])


def _traces_are_in_rows(table: pd.DataFrame) -> bool:
    """Say whether the times run along the header, and not down a column."""
    headers = list(table.columns)
    if len(headers) < 6 or not all(map(_header_could_be_time, headers[-5:])):
        return False
    first_column = cells.clean_labels(table.iloc[:, 0].dropna())
    if not all(map(could_be_time, first_column[1:4] or first_column)):
        return not any(map(is_frame_time_header, headers[1:]))
    # There are numbers both ways. Those that count from 1 are wells, unless headed as times.
    if any(map(is_frame_time_header, headers)):
        return False
    return _counts_from_one(first_column) and not _counts_from_one(headers[1:])


def _header_could_be_time(header: str) -> bool:
    return could_be_time(header) or holds_time(header, explicit=True)


def _counts_from_one(labels: list[str]) -> bool:
    return labels == [str(i + 1) for i in range(len(labels))]


def _find_time_columns(headers: list[str]) -> Array:
    """Mark the columns whose headers say that they tell the time."""
    is_time = np.array([is_frame_time_header(header) for header in headers])
    first = 1 if len(headers) > 1 and header_role(headers[0]) is Role.ROW_NUMBER else 0
    for i in range(first + 1, len(headers)):
        # T or H is a trace after a first column of times, or among traces lettered A, B, C.
        if len(headers[i]) == 1:
            follows_alphabet = headers[i - 1] == chr(ord(headers[i]) - 1)
            if is_time[first] or follows_alphabet:
                is_time[i] = False
    return is_time


def _from_timed_rows(
    table: pd.DataFrame, is_time: Array, options: ReadOptions, interval_min: float | None
) -> Study:
    """Arrange a table with a time in each row. If no header says where, it is the first column."""
    headers = list(table.columns)
    times_are_named = is_time.any()
    if not times_are_named:
        is_time = np.arange(len(headers)) == 0
    time_columns, others = table.loc[:, is_time], table.loc[:, ~is_time]

    conditions = None
    under_time_headers = cells.text_or_blank(time_columns.iloc[0])
    starts_with_time = any(could_be_time(cell) or holds_time(cell) for cell in under_time_headers)
    if len(table) > 1 and not starts_with_time:
        first_row = others.iloc[0]
        is_empty = first_row.isin(cells.MISSING).all()
        if not times_are_named and any(under_time_headers):
            is_empty = False  # With no header for the time, a word there is not its unit.
        is_second_header = is_empty or not cells.mostly_numbers(first_row)
        if not times_are_named and is_second_header:
            # The first header only spans the second, which has the names.
            table = table[1:].set_axis(cells.text_or_blank(table.iloc[0]), axis=1)
            return arrange_traces(table, options, None)
        if not times_are_named:
            raise _no_times(headers)
        if is_second_header:
            # It has the unit of time; and either one unit for all traces, or their conditions.
            conditions = first_row if first_row.nunique() > 1 and not is_empty else None
            pairs = zip(time_columns.columns, under_time_headers, strict=True)
            with_units = [f"{header} {unit}".strip() for header, unit in pairs]
            time_columns, others = time_columns[1:].set_axis(with_units, axis=1), others[1:]

    times = read_frame_times(time_columns, interval_min)
    if not times_are_named:
        numbers_the_frames = header_role(headers[0]) is Role.SAMPLE and cells.mostly_numbers(
            time_columns.iloc[:, 0]
        )
        if numbers_the_frames or (np.diff(times) <= 0).any():
            raise _no_times(headers)
    if options.layout == "long" or 2 * len(np.unique(times)) <= len(times):
        return _from_long_traces(others, times, options)
    return _from_trace_columns(others, times, conditions)


def _no_times(headers: list[str]) -> InputError:
    return InputError(
        f"no column among {format_names(headers)} has a time for each frame. Name it time_h, or "
        f"give the minutes between frames with {option('interval')}."
    )


def _from_trace_columns(
    table: pd.DataFrame, times: Array, conditions: pd.Series | None = None
) -> Study:
    """Arrange a table with a column for each trace, from which the times have been taken out."""
    is_numeric = np.array([cells.mostly_numbers(column) for _, column in table.items()], dtype=bool)
    is_bookkeeping = np.array([is_bookkeeping_header(header) for header in table], dtype=bool)
    is_trace = is_numeric & ~is_bookkeeping
    if (is_numeric & (table.columns == ""))[1:].any():
        raise InputError("a column has numbers but no header. Write a name above every trace.")
    if not is_trace.any():
        raise InputError("no column holds a trace. Give a column of times and one for each well.")
    left_out = [
        name for name in table.columns[~is_trace] if header_role(name) is not Role.ROW_NUMBER
    ]
    if left_out:
        log.warning("Left out these columns, which are not traces: %s.", format_names(left_out))
    features = pd.DataFrame({"id": table.columns[is_trace]})
    if conditions is not None:
        features["condition"] = cells.text_or_blank(conditions[is_trace])
    return make_recording(cells.as_numbers(table.loc[:, is_trace]).T, times, features)


def _from_trace_rows(
    table: pd.DataFrame, options: ReadOptions, interval_min: float | None
) -> Study:
    """Arrange a table with a row for each trace, and a column for each frame."""
    is_frame = np.array([_header_could_be_time(header) for header in table.columns])
    if is_frame.any() and not is_frame.all():
        # The header just before the times may give their unit, as `Time [s]` does.
        corner = table.columns[~is_frame][-1]
        time_header = corner if is_frame_time_header(corner) else "column headers"
        times = read_frame_times(pd.DataFrame({time_header: table.columns[is_frame]}), interval_min)
    elif interval_min:
        is_frame = np.array(
            [
                cells.mostly_numbers(column) and options.role(header) not in _NAMING_ROLES
                for header, column in table.items()
            ]
        )
        times = np.arange(is_frame.sum()) * interval_min / 60
    else:
        raise InputError(
            "with a row for each trace, give a column of names and times as headers, or give the "
            f"minutes between frames with {option('interval')}."
        )
    annotation = table.loc[:, ~is_frame]
    if is_frame.all():
        annotation = pd.DataFrame({"id": range(1, len(table) + 1)})
    names = cells.get_column(annotation, options.id) if options.id else annotation.iloc[:, 0]
    features = annotation.drop(columns=names.name).assign(id=cells.required_text(names))
    values = cells.as_numbers(table.loc[:, is_frame], features["id"].to_numpy())
    return make_recording(values, times, features)


def _from_long_traces(table: pd.DataFrame, times: Array, options: ReadOptions) -> Study:
    """Arrange a table with a row for each reading, from which the times have been taken out."""
    readings = _find_long_column(table, options.value, [Role.VALUE, Role.OTHER])
    names = _find_long_column(
        table.drop(columns=readings.name),
        options.id,
        [Role.UNIT, Role.FEATURE, Role.SAMPLE, Role.SUBJECT, Role.OTHER],
    )
    trace, ids = pd.factorize(np.array(cells.required_text(names)))
    frame, frame_times = pd.factorize(times, use_na_sentinel=False)
    if (repeated := pd.MultiIndex.from_arrays([trace, frame]).duplicated()).any():
        raise InputError(
            f"{format_names(ids[trace[repeated]][:1])} has two readings at one time. "
            "Give each trace a name of its own."
        )
    values = empty_matrix(len(ids), len(frame_times))
    values[trace, frame] = cells.as_numbers(readings.to_frame())[:, 0]
    # A column that never changes within a trace describes it.
    by_trace = table.drop(columns=[names.name, readings.name]).groupby(trace)
    features = by_trace.first().loc[:, by_trace.nunique().max() <= 1]
    return make_recording(values, frame_times, features.assign(id=ids))


def _find_long_column(table: pd.DataFrame, named: str | None, roles: list[Role]) -> pd.Series:
    """Return the column that the user named, or else the first that is alone in one of `roles`."""
    if named:
        return cells.get_column(table, named)
    for role in roles:
        columns = [column for header, column in table.items() if header_role(header) is role]
        if len(columns) == 1:
            return columns[0]
    raise InputError(
        f"times repeat, as in a long table. Say which of {format_names(table.columns)} names the "
        f"traces, with {option('id')}, and which has the readings, with {option('value')}."
    )
