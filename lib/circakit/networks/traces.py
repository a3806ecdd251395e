"""A user's recording, checked."""

import logging
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.arrays import Array
from circakit.errors import InputError, some
from circakit.files import PathLike
from circakit.tables import cells
from circakit.tables.read import NUMBER, read_table

log = logging.getLogger(__name__)

NOT_CELLS = ("time", "frame", "unnamed")


class Traces(NamedTuple):
    cells: list[str]
    values: Array  # Frames by cells.
    interval_min: float


def read_traces(path: PathLike) -> pd.DataFrame:
    """A bare matrix gets its first row back from the header, unless that only numbers the cells."""
    table = read_table(path, headers=["time_h"])
    first = list(table.columns)
    numbering = [[str(start + i) for i in range(len(first))] for start in (0, 1)]
    if first in numbering or not all(NUMBER.fullmatch(c) or c in cells.MISSING for c in first):
        return table
    return pd.DataFrame([first, *table.to_numpy().tolist()])


def parse_traces(table: pd.DataFrame, interval_min: float | None) -> Traces:
    if cells.key(table.index.name) == "time_h":
        table = table.reset_index()
    if isinstance(table.columns, pd.RangeIndex):
        table = table.set_axis(range(1, table.shape[1] + 1), axis=1)
    if cells.has_column(table, "time_h"):
        interval_min = _interval(
            _complete(cells.column(table, "time_h").to_frame())[:, 0], interval_min
        )
    elif interval_min is None:
        raise InputError(
            "there is no column time_h. Add one, in hours, or give --interval MINUTES."
        )
    if not 0 < interval_min < np.inf:
        raise InputError("the interval must be a positive number of minutes.")
    is_cell = [
        cells.mostly_numbers(column) and not cells.key(name).startswith(NOT_CELLS)
        for name, column in table.items()
    ]
    names = cells.labels(table.loc[:, is_cell])
    if len(names) < 2:
        raise InputError(f"a network needs two cells or more, but there is only: {some(names)}.")
    if len(set(names)) < len(names) or "" in names:
        raise InputError("every cell needs a name of its own. Rename the repeated or blank ones.")
    others = some(table.columns[np.logical_not(is_cell)]) or "none"
    log.info("Read %d cells and %d frames; other columns: %s.", len(names), len(table), others)
    return Traces(names, _complete(table.loc[:, is_cell]), interval_min)


def _complete(table: pd.DataFrame) -> Array:
    values = cells.as_numbers(table)
    if (gaps := np.argwhere(np.isnan(values))).size:
        raise InputError(
            f"frame {gaps[0, 0] + 1}, column {some([table.columns[gaps[0, 1]]])} is empty, and "
            "AFGC needs every frame. Remove that cell, or cut the recording."
        )
    return values


def _interval(times: Array, given: float | None) -> float:
    if len(times) < 2:
        raise InputError("there is only one frame.")
    steps = 60 * np.diff(times)
    usual = np.median(steps)
    # Times rounded to 0.01 h are half a minute out; a dropped frame is a whole step out.
    if (uneven := np.flatnonzero((steps <= 0) | (np.abs(steps - usual) > 0.6 * usual))).size:
        raise InputError(
            f"time_h goes from {times[uneven[0]]:g} to {times[uneven[0] + 1]:g} at frame "
            f"{uneven[0] + 2}, but AFGC needs evenly spaced frames in order. Cut it there."
        )
    interval = round(float(steps.mean()), 3)
    if given is not None and not np.isclose(given, interval, rtol=0.02):
        raise InputError(f"time_h steps by {interval:g} min, not {given:g}. Leave --interval out.")
    return interval
