"""A user's recording, checked."""

import logging
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, some
from circakit.files import PathLike
from circakit.stats.arrays import Array
from circakit.tables import cells
from circakit.tables.read import NUMBER, read_table

log = logging.getLogger(__name__)

MOST_CELLS = 1000
NOT_A_CELL = re.compile(r"time(_.*)?|t|hours?|minutes?|frames?|unnamed_\d+")


class Traces(NamedTuple):
    cells: list[str]
    values: Array  # Frames by cells, with NaN in the gaps.
    interval_min: float


def read_matrix(path: PathLike, header: str) -> pd.DataFrame:
    """A bare matrix gets its first row back from the header, unless that only numbers the cells."""
    table = read_table(path, headers=[header])
    first = list(table.columns)
    numbering = [[str(start + i) for i in range(len(first))] for start in (0, 1)]
    if first in numbering or not all(NUMBER.fullmatch(c) or c in cells.MISSING for c in first):
        return table
    return pd.DataFrame([first, *table.to_numpy().tolist()])


def parse_traces(table: pd.DataFrame, interval_min: float | None) -> Traces:
    if cells.key(table.index.name) == "time_h":
        table = table.reset_index()
    if len(table) < 2:
        raise InputError("there are fewer than two frames.")
    if table.columns.equals(pd.RangeIndex(table.shape[1])):
        table = table.set_axis(range(1, table.shape[1] + 1), axis=1)
    frames = np.arange(len(table))
    if cells.has_column(table, "time_h"):
        times = cells.as_numbers(cells.column(table, "time_h").to_frame())[:, 0]
        frames, interval_min = _frames(times, interval_min)
    elif interval_min is None:
        raise InputError(
            "there is no column time_h. Add one, in hours, or give --interval MINUTES."
        )
    if not 0 < interval_min < np.inf:
        raise InputError("the interval must be a positive number of minutes.")
    is_cell = [
        cells.mostly_numbers(column) and not NOT_A_CELL.fullmatch(cells.key(name))
        for name, column in table.items()
    ]
    names = cells.labels(table.loc[:, is_cell])
    if len(names) < 2:
        raise InputError(f"a network needs two cells or more, but there is only: {some(names)}.")
    if len(set(names)) < len(names) or "" in names:
        raise InputError("every cell needs a name of its own. Rename the repeated or blank ones.")
    others = some(table.columns[np.logical_not(is_cell)]) or "none"
    log.info("Read %d cells and %d frames; other columns: %s.", len(names), len(table), others)
    if len(names) > MOST_CELLS:
        raise InputError(
            f"{len(names)} cells are past the limit of {MOST_CELLS}. Analyse them in groups."
        )
    values = np.full((frames[-1] + 1, len(names)), np.nan)
    values[frames] = cells.as_numbers(table.loc[:, is_cell])
    return Traces(names, values, interval_min)


def _frames(times: Array, given: float | None) -> tuple[Array, float]:
    """Each row's frame number, which skips where frames were dropped, and the interval."""
    steps = 60 * np.diff(times)
    if not (steps > 0).all():
        row = np.argmin(np.append(steps > 0, False)) + 2
        raise InputError(
            f"time_h must be filled in and rise from row to row, but does not at row {row}."
        )
    # Times rounded to 0.01 h make one-minute steps of 0.6 or 1.2, so the median would not do.
    usual = steps[steps < 1.75 * np.median(steps)].mean()
    frames = np.append(0, np.cumsum(np.maximum(np.round(steps / usual), 1))).astype(int)
    interval = steps.sum() / frames[-1]
    if np.abs(60 * (times - times[0]) / interval - frames).max() > 1 or frames[-1] > 2 * len(times):
        raise InputError(
            "time_h is not evenly spaced, or lacks most frames. Cut it to an even stretch."
        )
    if given is not None and not np.isclose(given, interval, rtol=0.02):
        raise InputError(
            f"time_h steps by {interval:.3g} min, not {given:g}. Leave --interval out."
        )
    return frames, round(float(interval), 3)


def alive(traces: Traces) -> Array:
    """A dead cell is missing, or does not change for six hours at a stretch, half of the time."""
    span = max(2, min(round(6 * 60 / traces.interval_min), len(traces.values)))
    blocks = traces.values[: len(traces.values) // span * span].reshape(-1, span, len(traces.cells))
    changing = np.fmax.reduce(blocks, axis=1) > np.fmin.reduce(blocks, axis=1)
    return (changing.sum(axis=0) > len(blocks) / 2) & (np.isnan(traces.values).mean(axis=0) < 0.5)


def bridged(values: Array) -> Array:
    """Across a gap, a cell follows the other cells' mean, and meets its own trace at both ends."""
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    level, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    scaled = pd.DataFrame((values - level) / spread)
    shared = scaled.mean(axis=1).interpolate(limit_direction="both")
    filled = scaled.sub(shared, axis=0).interpolate(limit_direction="both").add(shared, axis=0)
    return np.where(gaps, filled.to_numpy() * spread + level, values)
