"""A recording as the inference of a network needs it: even frames, live cells, and no gaps."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables.traces.frame_times import number_frames

MOST_CELLS_IN_NETWORK = 1000
# A live cell's trace changes at least once in this many hours.
LONGEST_FLAT_STRETCH_H = 6


class Traces(NamedTuple):
    """The cells' traces, at evenly spaced frames."""

    cells: list[str]
    values: Array  # (frames, cells), with NaN in the gaps.
    interval_min: float


def to_even_frames(recording: Study, given_interval_min: float | None) -> Traces:
    """Put a recording's frames on an even grid, with a row of NaN for each dropped frame."""
    names = recording.ids.astype(str).tolist()
    if len(names) < 2:
        raise InputError(
            f"a network needs two cells or more, but there is only: {format_names(names)}."
        )
    if len(names) > MOST_CELLS_IN_NETWORK:
        raise InputError(
            f"{len(names)} cells are past the limit of {MOST_CELLS_IN_NETWORK}. "
            "Analyse them in groups."
        )
    frames, interval_min = _fit_even_grid(recording.times)
    values = np.full((frames[-1] + 1, len(names)), np.nan)
    values[frames] = recording.values.T
    if given_interval_min and np.isclose(given_interval_min, interval_min):
        return Traces(names, values, given_interval_min)
    # Rounding keeps the error in the times from pushing 5 min past a method's limit of 5.
    return Traces(names, values, round(interval_min, 3))


def _fit_even_grid(times: Array) -> tuple[Array, float]:
    """Return the frame number of each of the sorted times, and the minutes between frames."""
    if len(times) < 2:
        raise InputError("there are fewer than two frames.")
    repeated = times[1:][np.diff(times) == 0]
    if len(repeated):
        raise InputError(
            f"two frames have the time {repeated[0]:g} h. Remove one, or give the times with "
            "enough digits to tell them apart."
        )
    frames = number_frames(times)
    minutes = 60 * (times - times[0])
    interval_min = minutes[-1] / frames[-1]
    is_uneven = np.abs(minutes / interval_min - frames).max() > 1
    if is_uneven or frames[-1] > 2 * len(times):
        raise InputError(
            "the frames are not evenly spaced, or most are missing. Cut the recording to an even "
            "stretch."
        )
    return frames, float(interval_min)


def find_live_cells(traces: Traces) -> Array:
    """Mark the cells that are alive. A dead one is missing, or flat, half of the time or more."""
    n_frames, n_cells = traces.values.shape
    block_length = max(2, min(round(LONGEST_FLAT_STRETCH_H * 60 / traces.interval_min), n_frames))
    n_blocks = n_frames // block_length
    blocks = traces.values[: n_blocks * block_length].reshape(n_blocks, block_length, n_cells)
    changes = np.fmax.reduce(blocks, axis=1) > np.fmin.reduce(blocks, axis=1)  # (blocks, cells)
    mostly_changing = changes.sum(axis=0) > n_blocks / 2
    mostly_present = np.isnan(traces.values).mean(axis=0) < 0.5
    return mostly_changing & mostly_present


def interpolate_gaps(values: Array) -> Array:
    """Fill the gaps in `values` (frames, cells).

    The traces are standardised, and each cell's difference from their mean is interpolated
    linearly. So across a gap a cell follows the others, and meets its own trace at both ends.
    """
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    means = np.nanmean(values, axis=0)
    deviations = np.nanstd(values, axis=0)
    standardised = pd.DataFrame((values - means) / deviations)
    mean_trace = standardised.mean(axis=1).interpolate(limit_direction="both")
    differences = standardised.sub(mean_trace, axis=0).interpolate(limit_direction="both")
    filled = differences.add(mean_trace, axis=0).to_numpy()
    return np.where(gaps, filled * deviations + means, values)
