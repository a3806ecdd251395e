"""Arranging one table of traces as a Study, whether they are in columns, in rows, or long."""

import logging

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables import cells, roles
from circakit.tables.evidence import is_counter
from circakit.tables.layout.header_rows import merge_header_rows
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, header_role
from circakit.tables.times import is_time_cell
from circakit.tables.traces.frame_times import (
    are_bare_times,
    evenly_spaced_times,
    find_headed_times,
    read_frame_times,
    refuse_missing_header,
)
from circakit.tables.traces.labels import (
    keep_one_read,
    refuse_plate_grid,
    split_label_rows,
    traces_are_in_rows,
    turn_rows,
)
from circakit.tables.traces.matrix import empty_matrix, make_recording
from circakit.tables.traces.plates import join_rows_and_columns

log = logging.getLogger(__name__)

# Plate readers write these for a reading that is off their scale, or masked.
OFF_SCALE = ("?????", "OVRFLW", "OVER", "Overflow", "MISSED", "#SAT")
_NAMING_ROLES = (Role.UNIT, Role.FEATURE, Role.SAMPLE, Role.SUBJECT)


def arrange_traces(table: pd.DataFrame, options: ReadOptions, interval_min: float | None) -> Study:
    """Make a Study of a table of traces. With `interval_min`, it needs no times."""
    table = table.mask(table.isin(OFF_SCALE)).reset_index(drop=True)
    refuse_missing_header(list(table.columns))
    if options.layout is None:
        refuse_plate_grid(table)

    table, options = keep_one_read(table, options)
    if not options.id:
        table = join_rows_and_columns(table)

    # 1. Give each trace a column, under a header of one row.
    in_rows = traces_are_in_rows(table, options, spaced=bool(interval_min))
    table, labels = (turn_rows if in_rows else split_label_rows)(table, options)
    # 2. Find the columns that tell the time, or that at least count the frames.
    is_time = _find_time_columns(table, options)
    if in_rows and interval_min and not is_counter(table.iloc[:, 0]):
        is_time[0] = True  # The header's numbers are no trace, whatever they count.
    if is_time.any():
        table = _drop_unread_frames(table, is_time)
    elif not in_rows:
        table = merge_header_rows(table, ())
    others, labels = table.loc[:, ~is_time], labels[~is_time]
    times = (
        read_frame_times(table.loc[:, is_time], options, interval_min) if is_time.any() else None
    )
    frames = _frame_numbers(others, options)

    # 3. Read the traces.
    if not in_rows and _is_long(others, frames if times is None else times, options):
        names, readings = _find_long_columns(others, options)
        if times is None:
            if len(np.unique(frames)) == len(frames):  # They count the rows, and not the frames.
                frames = names.groupby(names, dropna=False).cumcount().to_numpy()
            times = evenly_spaced_times(frames, options, interval_min)
        return _from_long_traces(others, names, readings, times)
    if options.id and not in_rows:
        raise InputError(f"in columns, the headers name the traces. Leave {option('id')} out.")
    if times is None:
        times = evenly_spaced_times(frames, options, interval_min)
    return _from_trace_columns(others, times, labels, options.value)


def _find_time_columns(table: pd.DataFrame, options: ReadOptions) -> Array:
    """Mark the columns headed as times, or else the first, after any counter, if it holds some."""
    is_time = find_headed_times(table, options)
    if not is_time.any():
        for position, (header, column) in enumerate(table.iloc[:, :2].items()):
            is_time[position] = not options.names(header) and are_bare_times(column)
            if is_time[position] or not is_counter(column):
                break
    return is_time


def _drop_unread_frames(table: pd.DataFrame, is_time: Array) -> pd.DataFrame:
    """Drop the rows without readings that are no frames: notes, and any after the last reading."""
    readings = table.loc[:, ~is_time].to_numpy()
    is_read = (pd.notna(readings) & (readings != "")).any(axis=1)
    keep = np.logical_or.accumulate(is_read[::-1])[::-1]
    for row in np.flatnonzero(keep & ~is_read):
        keep[row] = is_time_cell(str(table.iat[row, int(is_time.argmax())]))
    return table[keep].reset_index(drop=True) if keep.any() else table


def _frame_numbers(table: pd.DataFrame, options: ReadOptions) -> Array:
    """Return each row's frame, from a column such as `Frame`, or else by counting the rows."""
    for position, header in enumerate(table.columns):
        if roles.is_counter_header(header) and not options.names(header):
            column = table.iloc[:, position]
            could_be_readings = header_role(header) is Role.VALUE and not is_counter(column)
            if cells.are_whole_numbers(column) and not could_be_readings:
                return cells.as_numbers(column.to_frame())[:, 0]
    return np.arange(len(table))


def _is_long(table: pd.DataFrame, times: Array, options: ReadOptions) -> bool:
    """Say whether each row is one trace's reading: the times repeat, or the traces' names do."""
    if options.layout is not None:
        return options.layout == "long"
    if options.id or 2 * len(np.unique(times)) <= len(times):
        return True
    # An instrument that reads its wells or cages in turn gives each of them times of its own.
    return table.shape[1] > 1 and any(
        1 < column.nunique() <= len(column) / 10
        and (not cells.mostly_numbers(column) or cells.are_whole_numbers(column))
        for header, column in table.items()
        if header_role(header) in (Role.UNIT, Role.SUBJECT)
    )


def _could_be_trace(column: pd.Series) -> bool:
    """Say whether a column holds numbers that are neither a counter nor the instrument's state."""
    header = str(column.name)
    is_bookkeeping = roles.is_bookkeeping_header(header) or is_counter(column)
    return cells.mostly_numbers(column) and not is_bookkeeping


def _from_trace_columns(
    table: pd.DataFrame, times: Array, labels: pd.DataFrame, only: str | None
) -> Study:
    """Arrange a table with a column for each trace, or for the one trace that `only` names."""
    if only:
        is_trace = table.columns == cells.get_column(table, only).name
    else:
        is_trace = np.array([_could_be_trace(column) for _, column in table.items()], dtype=bool)
        cells.refuse_unnamed_numbers(table)
        if not is_trace.any():
            raise InputError(
                "no column holds a trace. Give a column of times and one for each well."
            )
        left_out = [n for n in table.columns[~is_trace] if header_role(n) is not Role.ROW_NUMBER]
        if left_out:
            log.warning("Left out what is not a trace: %s.", format_names(left_out))
    features = labels[is_trace].assign(id=table.columns[is_trace])
    return make_recording(cells.as_numbers(table.loc[:, is_trace]).T, times, features)


def _find_long_columns(table: pd.DataFrame, options: ReadOptions) -> tuple[pd.Series, pd.Series]:
    """Return a long table's names and readings: as the user said, or each alone in its role."""

    def find(named: str | None, columns: list[pd.Series], likeliest: tuple[Role, ...]) -> pd.Series:
        if named:
            return cells.get_column(table, named)
        for role in (*likeliest, Role.OTHER):
            if len(matches := [c for c in columns if options.role(str(c.name)) is role]) == 1:
                return matches[0]
        raise InputError(
            "times or names repeat, as in a long table. Say which of "
            f"{format_names(table.columns, 12)} names the traces, with {option('id')}, and which "
            f"has the readings, with {option('value')}."
        )

    columns = [column for _, column in table.items()]
    numeric = list(filter(cells.mostly_numbers, columns))  # A temperature, if nothing else.
    readings = find(options.value, list(filter(_could_be_trace, columns)) or numeric, (Role.VALUE,))
    could_name = [
        column
        for column in columns
        if column.name != readings.name and not roles.is_counter_header(str(column.name))
    ]
    names = find(options.id, could_name, _NAMING_ROLES)
    for header in roles.matching_headers(table.columns, ["plate"])[:1]:
        # Every plate has an A1.
        if table[header].groupby(names).nunique().max() > 1:
            pairs = zip(*map(cells.required_text, (table[header], names)), strict=True)
            names = pd.Series(list(map("_".join, pairs)), names.index, name=names.name)
    if names.is_unique and len(names) > 1:
        raise InputError(
            f"no name in {format_names([names.name])} has more than one reading. Give "
            f"{option('id')} the column that names the traces."
        )
    return names, readings


def _from_long_traces(
    table: pd.DataFrame, names: pd.Series, readings: pd.Series, times: Array
) -> Study:
    """Arrange a table with a row for each reading, from which the times have been taken out."""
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
