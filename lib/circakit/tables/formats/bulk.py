"""Reading a large table's rows in one pass of pandas' parser, once their place is known.

This decides nothing. Where pandas might read a row otherwise than `text.py` does line by line, it
gives up, and the rows are read that way.
"""

import io
from collections.abc import Callable

import numpy as np
import pandas as pd

from circakit.tables import cells
from circakit.tables.formats.lines import Line, full_header, spread_sample, without_empty_columns


def read_rows(
    text_lines: list[str], separator: str, outline: list[Line], keep_text: Callable[[str], bool]
) -> pd.DataFrame | None:
    """Read a table of which `outline` has the header and the first and last rows, or return None.

    Columns of numbers are converted, unless `keep_text` says so of their header.
    """
    header, rows = full_header(outline), outline[1:]
    width = len(rows[0].cells)
    if width != len(header) or any(len(row.cells) != width for row in rows):
        return None
    preview = np.array([row.cells for row in spread_sample(rows)], dtype=object)
    # Names may be numbers, such as 007, and may follow a column of row numbers.
    n_naming = 2 if width > 1 and cells.are_whole_numbers(preview[:, 1]) else 1
    numeric = [
        i
        for i in range(n_naming, width)
        if not keep_text(header[i]) and cells.mostly_numbers(preview[:, i])
    ]
    textual = sorted(set(range(width)).difference(numeric))

    body = text_lines[rows[0].number - 1 : rows[-1].number]
    data = "".join(body).encode()
    try:
        table = pd.read_csv(
            io.BytesIO(data),
            sep=separator,
            header=None,
            dtype=dict.fromkeys(textual, object),
            na_values=dict.fromkeys(numeric, cells.MISSING),
            keep_default_na=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except ValueError:  # A row that is too long, or a quote that never ends.
        return None
    if table.shape != (len(body), width) or not all(_is_plain(table[i]) for i in numeric):
        return None

    # pandas pads a row that is too short, which only the count of separators shows.
    n_separators = data.count(separator.encode())
    n_filled = table[numeric].notna().to_numpy().sum(axis=1)
    for i in textual:
        n_separators -= "".join(column := table[i].tolist()).count(separator)
        table[i] = pd.Series(list(map(str.strip, column)), dtype=object)
        n_filled += table[i].to_numpy() != ""
    # A line with one cell, or none, may set another table apart.
    if n_separators != len(body) * (width - 1) or n_filled.min() < 2:
        return None
    return without_empty_columns(table.set_axis(header, axis=1))


def _is_plain(column: pd.Series) -> bool:
    """Say whether a column was read as numbers that need no look at how they were written."""
    kind = column.dtype.kind
    return kind == "i" or (kind == "f" and not cells.suggest_thousands_points(column.to_numpy()))
