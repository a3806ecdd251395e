"""From a file's lines of cells to a rectangular table: its header, and the clutter around it."""

import logging
from collections.abc import Collection
from contextlib import suppress
from statistics import mode
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.tables.cells import as_numbers, is_number, normalise_header

log = logging.getLogger(__name__)

# The separator and the header are sought in this many lines.
PREVIEW_LINES = 40
_TOTAL_ROW_NAMES = ("total", "totals", "grand_total", "sum")


class Line(NamedTuple):
    """One line of a file, split into cells."""

    number: int  # From 1, as an editor shows it.
    cells: list[str]


def find_header(lines: list[Line], known_headers: Collection[str]) -> int:
    """Return the position of the header among the lines, which may begin with titles.

    It is the first line with one of `known_headers`, or else the first that is either all numbers
    or more than half as wide as the table.
    """
    rows = [line.cells for line in lines[:PREVIEW_LINES]]
    for position, row in enumerate(rows):
        if any(normalise_header(cell) in known_headers for cell in row):
            return position
    widths = [_filled_width(row) for row in rows]
    for position, row in enumerate(rows):
        filled = [cell for cell in row if cell]
        is_wide = 2 * widths[position] > max(widths) and len(filled) > 1
        if is_wide or all(map(is_number, filled)):
            if position > 0 and _is_merged_header(rows[position - 1], row):
                return position - 1
            return position
    return 0


def _filled_width(row: list[str]) -> int:
    """Count a row's cells as far as the last that is not empty."""
    return max(number for number, cell in enumerate(row, 1) if cell)


def _is_merged_header(above: list[str], header: list[str]) -> bool:
    """Say whether merged cells above the header, such as WT and KO, tell its repeats apart."""
    starts = [i for i, cell in enumerate(above) if cell and i > 0]
    if len(above) != len(header) or len(starts) < 2:
        return False
    first, second = starts[:2]
    return bool(header[second]) and header[second] in header[first:second]


def pad_cells(row: list[str], width: int) -> list[str]:
    """Pad a row with empty cells, or cut it, to this width."""
    return (row + [""] * width)[:width]


def lines_to_table(lines: list[Line]) -> pd.DataFrame:
    """Make a table of text from a header and its rows, without columns that are wholly empty."""
    header, body = lines[0].cells, lines[1:]
    width = len(header)
    rows_are_longer = mode(len(line.cells) for line in body or lines) == width + 1
    if rows_are_longer and any(line.cells[width:] > [""] for line in body):
        header = ["", *header]  # R gives the row names no header.
        width += 1
    least_width = _filled_width(header)
    rows = []
    for number, row in body:
        if len(row) < least_width or any(row[width:]):
            raise InputError(
                f"line {number} has {len(row)} cells, but the header has {width}. Give every row "
                f"a cell for each column, or remove the line: {format_names(row[:1])}. If the "
                f"cells are split wrongly, give {option('sep')}."
            )
        rows.append(row if len(row) == width else pad_cells(row, width))
    table = pd.DataFrame(rows, columns=header, dtype=object)
    return table.loc[:, [bool(name) or table.iloc[:, i].any() for i, name in enumerate(header)]]


def drop_total_row(table: pd.DataFrame) -> pd.DataFrame:
    """Drop a last row that is named as a total, if its last number is the sum of those above."""
    if len(table) > 2 and normalise_header(table.iat[-1, 0]) in _TOTAL_ROW_NAMES:
        with suppress(InputError):
            last = max((i for i, cell in enumerate(table.iloc[-1]) if is_number(cell)), default=0)
            numbers = as_numbers(table.iloc[:, [last]])[:, 0]
            if np.isclose(np.nansum(numbers[:-1]), numbers[-1], rtol=1e-3):
                log.info("Left out the last row, which holds totals.")
                return table.iloc[:-1]
    return table
