"""From a file's lines of cells to a rectangular table: its header, and the clutter around it."""

import logging
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from enum import Enum, auto
from itertools import zip_longest
from statistics import mode
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names
from circakit.tables.cells import MISSING, as_numbers, is_number, normalise_header
from circakit.tables.evidence import could_be_time

log = logging.getLogger(__name__)

# Gen5's settings take some 50 lines, and the layout of 1,536 wells up to 100 more.
LONGEST_PREAMBLE = 300
# A table's shape is judged from this many of its lines, and of their cells.
PREVIEW_LINES = 40
PREVIEW_CELLS = 60
# A name, a value, a unit and a remark.
WIDEST_SETTING = 4
_TOTAL_ROW_NAMES = ("total", "totals", "grand_total", "sum")


class Line(NamedTuple):
    """One line of a file, split into cells."""

    number: int  # From 1, as an editor shows it.
    cells: list[str]


class Kind(Enum):
    """What a cell holds."""

    EMPTY = auto()
    NUMBER = auto()
    TIME = auto()  # A date, a time of day or a duration.
    WORD = auto()


def kinds_of(line: Line) -> list[Kind]:
    """Say what each of a line's first cells holds."""

    def kind(cell: str) -> Kind:
        if cell in MISSING:
            return Kind.EMPTY
        return Kind.NUMBER if is_number(cell) else Kind.TIME if could_be_time(cell) else Kind.WORD

    return list(map(kind, line.cells[:PREVIEW_CELLS]))


def column_kinds(rows: list[Line]) -> list[Kind]:
    """Say what most of each column's filled cells hold, from rows spread over the table."""
    columns = zip_longest(*map(kinds_of, spread_sample(rows)), fillvalue=Kind.EMPTY)
    return [mode([k for k in column if k is not Kind.EMPTY] or [Kind.EMPTY]) for column in columns]


def spread_sample(rows: list[Line]) -> list[Line]:
    """Return a few dozen rows, evenly spread."""
    return rows[:: max(len(rows) // PREVIEW_LINES, 1)]


def filled_cells(line: Line) -> list[str]:
    """Return the cells that are not empty."""
    return list(filter(None, line.cells))


def heads_numbers(lines: list[Line], position: int) -> bool:
    """Say whether a line has text over most of the numbers in the next few."""
    pairs = zip(
        kinds_of(lines[position]), column_kinds(lines[position + 1 : position + 6]), strict=False
    )
    over_numbers = [kind for kind, below in pairs if below is Kind.NUMBER]
    n_text = sum(kind in (Kind.WORD, Kind.TIME) for kind in over_numbers)
    return n_text > over_numbers.count(Kind.NUMBER) and 2 * n_text >= len(over_numbers)


def find_header(lines: list[Line], known_headers: Collection[str]) -> int:
    """Return the position of the header among the lines, which may begin with titles and settings.

    It is the first line with one of `known_headers`, or else the first that is either all numbers
    or more than half as wide as the table, and is not a setting.
    """
    rows = [line.cells for line in lines[:LONGEST_PREAMBLE]]
    for position, row in enumerate(rows[:PREVIEW_LINES] if known_headers else []):
        if any(normalise_header(cell) in known_headers for cell in row[:PREVIEW_CELLS]):
            is_corner = normalise_header(row[0]) in known_headers
            is_lower_row = _filled_width(rows[position - 1]) == _filled_width(row) > WIDEST_SETTING
            if position and is_lower_row and not is_corner:
                break  # As in BMG's files, the header has begun above.
            return position - (position > 0 and _is_merged_header(rows[position - 1], row))
    widths = [_filled_width(row) for row in rows]
    # The table's width is the one that holds the most cells, with short lines counting for little.
    counts = Counter(widths)
    table_width = max(counts, key=lambda width: width**2 * counts[width])
    # Settings are as wide as a narrow table, but stand above its line of words over numbers.
    headings = (
        position
        for position, width in enumerate(widths)
        if width >= table_width and is_all_words(lines[position]) and heads_numbers(lines, position)
    )
    heading = next(headings, 0) if table_width < 2 * WIDEST_SETTING else 0
    for position, row in enumerate(rows):
        filled = filled_cells(lines[position])
        is_wide = 2 * widths[position] > table_width and len(filled) > 1
        is_setting = position < heading and _could_be_setting(lines[position], widths[heading])
        if (is_wide and not is_setting) or all(map(is_number, filled)):
            return position - (position > 0 and _is_merged_header(rows[position - 1], row))
    return 0


def is_all_words(line: Line) -> bool:
    """Say whether a line has neither numbers nor times."""
    return set(kinds_of(line)) <= {Kind.WORD, Kind.EMPTY}


def _could_be_setting(line: Line, header_width: int) -> bool:
    """Say whether a line is a name and a value, and shorter than the header or with a unit."""
    width = _filled_width(line.cells)
    has_unit = kinds_of(line)[1:3] == [Kind.NUMBER, Kind.WORD]
    is_packed = width <= WIDEST_SETTING and all(line.cells[:width])
    return is_packed and (width < header_width or has_unit)


def _filled_width(row: list[str]) -> int:
    """Count a row's cells as far as the last that is not empty."""
    return next(width for width in range(len(row), 0, -1) if row[width - 1])


def _is_merged_header(above: list[str], header: list[str]) -> bool:
    """Say whether merged cells above the header, such as WT and KO, tell its repeats apart."""
    starts = [i for i, cell in enumerate(above) if cell and i > 0]
    if len(above) != len(header) or len(starts) < 2:
        return False
    first, second = starts[:2]
    return bool(header[second]) and header[second] in header[first:second]


def lines_to_table(lines: list[Line], *, ragged: bool = False, advice: str = "") -> pd.DataFrame:
    """Make a table of text from a header and its rows, without columns that are wholly empty.

    If `ragged`, rows may stop short. `advice` ends the message about a row of another width.
    """
    if len(lines) < 2:
        raise InputError("there is no table here: it needs a header and at least one row.")
    header, body = full_header(lines), lines[1:]
    width = len(header)
    least_width = 0 if ragged else _filled_width(header)
    rows = []
    for number, row in body:
        if len(row) < least_width or any(row[width:]):
            raise InputError(
                f"line {number} has {len(row)} cells, but the header has {width}. Give every row "
                f"a cell for each column, or remove the line: {format_names(row[:1])}.{advice}"
            )
        rows.append(row if len(row) == width else (row + [""] * width)[:width])
    # Cells that stay in the order in which they were read convert to numbers twice as fast.
    table = pd.DataFrame(np.array(rows, dtype=object), columns=header, dtype=object, copy=False)
    return without_empty_columns(table)


def full_header(lines: list[Line]) -> list[str]:
    """Return the first line's cells, led by a blank if the rows are longer, as R's are."""
    header, body = lines[0].cells, lines[1:]
    rows_are_longer = mode(len(line.cells) for line in body) == len(header) + 1
    if rows_are_longer and any(line.cells[len(header) :] > [""] for line in body):
        return ["", *header]
    return header


def without_empty_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the columns of text that have neither a header nor a filled cell."""
    return table.loc[:, [bool(name) or table.iloc[:, i].any() for i, name in enumerate(table)]]


def drop_total_row(table: pd.DataFrame) -> pd.DataFrame:
    """Drop a last row that is named as a total, if its last number is the sum of those above."""
    if len(table) > 2 and normalise_header(table.iat[-1, 0]) in _TOTAL_ROW_NAMES:
        with suppress(InputError):
            row = map(str, table.iloc[-1])
            last = max((i for i, cell in enumerate(row) if is_number(cell)), default=0)
            numbers = as_numbers(table.iloc[:, [last]])[:, 0]
            if np.isclose(np.nansum(numbers[:-1]), numbers[-1], rtol=1e-3):
                log.info("Left out the last row, which holds totals.")
                return table.iloc[:-1]
    return table
