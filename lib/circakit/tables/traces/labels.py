"""Bringing a table of traces to one form: a column for each trace, with its labels set apart."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.tables import cells, roles
from circakit.tables.evidence import could_be_time, is_counter
from circakit.tables.layout.header_rows import MOST_HEADER_ROWS
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, header_role
from circakit.tables.times import is_time_cell
from circakit.tables.traces.frame_times import (
    are_bare_times,
    find_headed_times,
    holds_times,
)
from circakit.tables.traces.plates import well_position

log = logging.getLogger(__name__)

_NAMING_ROLES = (Role.UNIT, Role.FEATURE, Role.ROW_NUMBER)
_LABEL_ROLES = (Role.SAMPLE, Role.SUBJECT, Role.GROUP, Role.COVARIATE)


class Columns(NamedTuple):
    """A table with a row for each frame, and what its header's other rows say of each column."""

    table: pd.DataFrame
    labels: pd.DataFrame  # A row for each column of the table.


def keep_one_read(table: pd.DataFrame, options: ReadOptions) -> tuple[pd.DataFrame, ReadOptions]:
    """Keep the raw data, or the read that `value` names, where other reads follow in one table.

    Each frame is then titled by its read, along the top or down the side. The options come back
    without a `value` that this has obeyed.
    """
    for axis, labels in ((1, table.columns), (0, table.iloc[:, 0])):
        titles = pd.Series(cells.clean_labels(labels))
        is_frame = titles.duplicated(keep=False) & titles.str.match("(?i)raw data").cummax()
        if reads := list(titles[is_frame].unique()):
            named = [read for read in reads if cells.same_header(read, options.value or "")]
            chosen = (named or reads)[0]
            if others := [read for read in reads if read != chosen and not named]:
                message = "Took the read %r. For %s, give %s."
                log.warning(message, chosen, format_names(others), option("value"))
            table = table.loc(axis=axis)[(~is_frame | (titles == chosen)).to_numpy()]
            return table.reset_index(drop=True), replace(options, value=None) if named else options
    return table, options


def traces_are_in_rows(table: pd.DataFrame, options: ReadOptions, *, spaced: bool) -> bool:
    """Say whether the times run along the top, and not down a column.

    `spaced` says that the user gave the interval, so that the table may be a bare matrix.
    """
    if options.layout is not None:
        return options.layout == "rows"
    top, _ = _split_top_row(table)
    if sum(map(is_time_cell, top)) < max(5, len(top) / 2):
        return False
    # Down the side, H1 and drug_4h are names.
    is_headed = find_headed_times(table, options)
    if any(holds_times(column, could_be_time) for _, column in table.loc[:, is_headed].items()):
        return False
    first_column = table.iloc[:, 0]
    if (
        options.id
        or not holds_times(first_column, could_be_time)
        or _starts_with_row_numbers(table)
    ):
        return True
    # There are numbers both ways. Those that count from 1 are wells.
    if spaced and header_role(top[0]) is not Role.UNIT:
        return False
    return _counts_from_one(first_column) and not _counts_from_one(top[1:])


def turn_rows(table: pd.DataFrame, options: ReadOptions) -> Columns:
    """Turn a table with a row for each trace. Its times become the first column."""
    top, table = _split_top_row(table)
    is_frame = np.array([is_time_cell(cell) and not options.names(cell) for cell in top])
    if is_frame.any() and not is_frame.all():
        # The cell just before the times may say what they are, as `Time [s]` and `Cycle` do.
        corner = top[max(int(is_frame.argmax()) - 1, 0)]
        says_what = roles.is_frame_time_header(corner) or roles.is_counter_header(corner)
        times = pd.Series(
            np.array(top, dtype=object)[is_frame], name=corner if says_what else "column headers"
        )
    else:
        is_frame = np.array(
            [
                cells.mostly_numbers(column) and options.role(header) not in _NAMING_ROLES
                for header, column in table.items()
            ]
        )
        times = pd.Series(range(is_frame.sum()), name="frame")

    # A row with neither a name nor a number holds units, or temperatures such as 37.0 °C.
    first_row = cells.text_or_blank(table.iloc[0])
    if len(table) > 1 and not first_row[0] and not any(map(cells.is_number, first_row)):
        table = table[1:]
    labels = table.loc[:, ~is_frame].reset_index(drop=True)
    if not options.id and _starts_with_row_numbers(labels):
        labels = labels.iloc[:, 1:]
    if labels.columns.empty:
        labels = pd.DataFrame({"id": range(1, len(table) + 1)})
    names = cells.get_column(labels, options.id) if options.id else labels.iloc[:, 0]
    turned = pd.DataFrame(table.loc[:, is_frame].to_numpy().T, columns=cells.required_text(names))
    turned.insert(0, times.name, times, allow_duplicates=True)
    labels = labels.drop(columns=names.name).set_axis(range(1, len(labels) + 1))
    return Columns(turned, labels.reindex(range(turned.shape[1])))


def split_label_rows(table: pd.DataFrame, options: ReadOptions) -> Columns:
    """Take the rows of units and labels from under the header of a table of traces in columns."""
    is_time = find_headed_times(table, options)
    if not is_time.any():
        table = _raise_time_header(table)
        is_time = find_headed_times(table, options)
    time_at = int(is_time.argmax())
    headers, labels = list(table.columns), {}
    if not (is_time.any() or _starts_with_bare_times(table)):
        return Columns(table, pd.DataFrame(index=range(len(headers))))

    first_rows = map(cells.text_or_blank, (row for _, row in table[:-1].iterrows()))
    label_rows = list(takewhile(lambda row: _is_label_row(row, time_at), first_rows))
    for row in label_rows:
        name = row[time_at]
        for i in np.flatnonzero(is_time):
            if roles.written_unit(row[i]) and not roles.written_unit(headers[i]):
                headers[i] += f" {row[i]}"
        if len(set(row[time_at + 1 :]) - cells.MISSING) > 1 or header_role(name) in _LABEL_ROLES:
            labels[name if header_role(name) in _LABEL_ROLES else "condition"] = row
    table = table[len(label_rows) :].set_axis(headers, axis=1).reset_index(drop=True)
    return Columns(table, pd.DataFrame(labels, index=range(len(headers))))


def refuse_plate_grid(table: pd.DataFrame) -> None:
    """Refuse one reading of a plate, drawn as the plate is, which would pass for short traces."""
    rows, columns = cells.clean_labels(table.iloc[:, 0]), list(table.columns[1:])
    is_lettered = all(well_position(f"{row}1") == (i, 0) for i, row in enumerate(rows))
    if is_lettered and _counts_from_one(columns) and well_position(f"A{len(columns)}"):
        raise InputError(
            "the readings are drawn as the plate's grid, one for each time, which is not read. "
            "Export them as one table, with a row or a column for each well."
        )


def _is_label_row(row: list[str], time_at: int) -> bool:
    """Say whether a row has no time, and either no readings or a name such as `Replicate`."""
    name, others = row[time_at], row[:time_at] + row[time_at + 1 :]
    if is_time_cell(name):
        return False
    has_readings = any(map(cells.is_number, others)) and cells.mostly_numbers(np.array(others))
    return not has_readings or header_role(name) in _LABEL_ROLES


def _raise_time_header(table: pd.DataFrame) -> pd.DataFrame:
    """Move up a `Time` that stands lower in the header, with the traces' names if they do too."""
    upper = list(table.columns)
    for depth in range(min(MOST_HEADER_ROWS, len(table) - 1)):
        row = cells.text_or_blank(table.iloc[depth])
        is_corner = [roles.is_frame_time_header(cell) for cell in row]
        # With no word for the time, the lower row is the header if it starts as BioDare2's does.
        if header_role(row[0]) in (Role.UNIT, Role.ROW_NUMBER) and not any(is_corner):
            is_corner[0] = not any(map(cells.is_number, row)) and _starts_with_bare_times(table)
        if not any(is_corner) or not holds_times(table.iloc[depth + 1 :, is_corner.index(True)]):
            continue
        has_wells = well_position(upper[-1]) and not well_position(row[-1])
        if has_wells or len(set(row[1:])) == 1 < len(row) - 1:
            return table[depth:].set_axis(np.where(is_corner, row, upper).tolist(), axis=1)
        return table[depth + 1 :].set_axis(row, axis=1)
    return table


def _starts_with_bare_times(table: pd.DataFrame) -> bool:
    return are_bare_times(table.iloc[MOST_HEADER_ROWS:, 0])


def _split_top_row(table: pd.DataFrame) -> tuple[list[str], pd.DataFrame]:
    """Return the row that would hold the frames' times, and the table under it.

    That is the header, unless it has no times and the next row is named as theirs.
    """
    header, below = list(table.columns), cells.text_or_blank(table.iloc[0])
    middle = max(len(header) // 2, min(len(header) - 1, 5))  # Past the labels, short of any notes.
    is_timed = any(map(roles.is_frame_time_header, below[:5])) and is_time_cell(below[middle])
    if is_timed and len(table) > 1 and not is_time_cell(header[middle]):
        return below, table[1:]
    return header, table


def _starts_with_row_numbers(table: pd.DataFrame) -> bool:
    """Say whether the first column only counts the rows, before a column of names."""
    if table.shape[1] < 2 or header_role(table.columns[0]) is Role.UNIT:
        return False
    first, second = table.iloc[:, 0], table.iloc[:, 1]
    counts = is_counter(first, shortest=1)
    return counts and not holds_times(second, could_be_time)


def _counts_from_one(labels: Iterable[object]) -> bool:
    return is_counter(labels, starts=[1], shortest=1)
