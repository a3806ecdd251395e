"""The checks that a recording's matrix of traces by frames passes, whatever its layout was."""

import numpy as np
import pandas as pd

from circakit.errors import InputError
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables import cells

MOST_READINGS = 100_000_000


def make_recording(values: Array, times: Array, features: pd.DataFrame) -> Study:
    """Make a Study of `values` (traces, frames), with the frames in order of time.

    A frame that has neither a time nor readings is dropped.
    """
    if np.isinf(values).any():
        raise InputError("some values are infinite. Use NaN for a gap.")
    lacks_time = np.isnan(times) & ~np.isnan(values).all(axis=0)
    if lacks_time.any():
        raise InputError(f"frame {lacks_time.argmax() + 1} has readings but no time. Fill it in.")
    order = np.argsort(times, kind="stable")[: np.isfinite(times).sum()]  # NaN sorts last.
    if not len(order):
        raise InputError("there are no frames.")
    times = times[order]
    repeated = times[1:][np.diff(times) == 0]
    if len(repeated) > len(times) / 10:
        raise InputError(
            f"{len(repeated)} frames have the time of another, first at {repeated[0]:g} h. "
            "Give the time since the start, with enough digits to tell the frames apart."
        )
    features = features.assign(id=cells.clean_labels(features["id"]))
    return Study(values[:, order], pd.DataFrame({"time_h": times}), features)


def empty_matrix(n_traces: int, n_frames: int) -> Array:
    """Return a matrix (traces, frames) of NaN, or refuse one that could fill the memory."""
    if n_traces * n_frames > MOST_READINGS:
        raise InputError(
            f"{n_traces:,} traces at {n_frames:,} different times are past the limit of "
            f"{MOST_READINGS:,} values. Analyse fewer together."
        )
    return np.full((n_traces, n_frames), np.nan)
