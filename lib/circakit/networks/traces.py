"""A user's recording, checked."""

import logging
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables.cells import normalise_header
from circakit.tables.roles import hours_per_unit
from circakit.tables.samples.design import time_column, to_hours
from circakit.tables.samples.names import holds_time, times_in

log = logging.getLogger(__name__)

MOST_CELLS = 1000
NOT_A_CELL = re.compile(r"time_.*|t|minutes?")


class Traces(NamedTuple):
    cells: list[str]
    values: Array  # Frames by cells, with NaN in the gaps.
    interval_min: float


def traces_of(study: Study, interval_min: float | None) -> Traces:
    """The study's samples are the frames, and its features the cells."""
    if len(study.samples) < 2:
        raise InputError("there are fewer than two frames.")
    if (times := _times(study, interval_min is not None)) is not None:
        frames, interval_min = _frames(times, interval_min)
    elif interval_min is None:
        raise InputError(
            f"there is no column time_h. Add one, in hours, or give the minutes between frames "
            f"with {option('interval')}."
        )
    else:
        frames = np.arange(len(study.samples))
    is_cell = [not NOT_A_CELL.fullmatch(normalise_header(name)) for name in study.ids]
    names = study.ids[is_cell].astype(str).tolist()
    if len(names) < 2:
        raise InputError(
            f"a network needs two cells or more, but there is only: {format_names(names)}."
        )
    if len(set(names)) < len(names):
        raise InputError("every cell needs a name of its own. Rename the repeated ones.")
    if len(names) > MOST_CELLS:
        raise InputError(
            f"{len(names)} cells are past the limit of {MOST_CELLS}. Analyse them in groups."
        )
    log.info("Read %d cells and %d frames.", len(names), len(frames))
    values = np.full((frames[-1] + 1, len(names)), np.nan)
    values[frames] = study.values[is_cell].T
    return Traces(names, values, interval_min)


def _times(study: Study, interval_given: bool) -> Array | None:
    """A column that is only headed Time holds minutes or frames as often as hours."""
    column = time_column(study.samples)
    if column is None:
        timed = not interval_given and all(holds_time(name) for name in study.names)
        return np.array(times_in(study.names.tolist())) if timed else None
    return to_hours(column) if hours_per_unit(str(column.name)) else None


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
            f"time_h steps by {interval:.3g} min, not {given:g}. Leave {option('interval')} out."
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
