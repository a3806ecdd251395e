"""AFGC's first step: the stretches where mRNA rises, differenced and joined."""

import numpy as np
from scipy.ndimage import find_objects, gaussian_filter1d, label

from circakit.arrays import Array

WINDOW_H = 5.0
SMOOTHING_H = 1.0


def rise_windows(traces: Array, interval_min: float) -> list[slice]:
    """The frames in the middle 5 h of each rise of the smoothed mean trace (frames by cells)."""
    per_hour = 60 / interval_min
    steps = round(WINDOW_H * per_hour)
    if len(traces) <= steps:
        return []
    # Each cell counts the same, however bright it is.
    spread = traces.std(axis=0)
    mean = (traces / np.where(spread > 0, spread, 1)).mean(axis=1)
    rising = gaussian_filter1d(np.diff(mean), SMOOTHING_H * per_hour) > 0
    rises = [run for (run,) in find_objects(label(rising)[0]) if run.stop - run.start >= steps]
    starts = [(run.start + run.stop - steps) // 2 for run in rises]
    return [slice(start, start + steps + 1) for start in starts]


def differenced_rises(traces: Array, interval_min: float) -> Array:
    pieces = [np.diff(traces[window], axis=0) for window in rise_windows(traces, interval_min)]
    return np.concatenate([traces[:0], *pieces])
