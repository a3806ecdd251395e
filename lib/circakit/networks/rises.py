"""AFGC's first step: find the stretches in which mRNA rises, difference them, and join them.

Traces are (frames, cells), with NaN in their gaps. A window is a slice of the frames.
"""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.ndimage import find_objects, gaussian_filter1d, label

from circakit.stats.arrays import Array, z_scores

# The middle of a rise, which the paper picks by eye.
RISE_WINDOW_H = 5.0
# A shorter overlap of rises would hold few frames beyond those that its lags use up.
SHORTEST_OVERLAP_H = 1.0
# The SD of the filter. Less would let noise break a rise in pieces, and more would blur its ends.
RISE_SMOOTHING_H = 1.0
# Cells whose smoothed traces correlate this well are within about 2 h of each other.
IN_PHASE_CORRELATION = 0.85


def differenced_rises(traces: Array, interval_min: float) -> Array:
    """Give the changes from frame to frame (changes, cells) during the rises.

    The rises are those of the mean trace if the cells are in phase, and otherwise the stretches in
    which every cell rises.
    """
    correlations = np.corrcoef(_smooth(_interpolate_gaps(traces), interval_min).T)
    if correlations.min() >= IN_PHASE_CORRELATION:
        windows = rise_windows(traces, interval_min)
    else:
        windows = overlapping_rises(traces, interval_min)
    return difference_windows(traces, windows)


def difference_windows(traces: Array, windows: list[slice]) -> Array:
    """Difference the traces within each window, and join the changes end to end.

    Changes that touch a gap are left out, since filled-in values would pass for shared noise.
    """
    if not windows:
        return traces[:0]
    changes = np.concatenate([np.diff(traces[window], axis=0) for window in windows])
    return changes[~np.isnan(changes).any(axis=1)]


def rise_windows(
    traces: Array, interval_min: float, longest_h: float = RISE_WINDOW_H
) -> list[slice]:
    """Find the middle of each rise of the smoothed mean trace: 5 h, or up to `longest_h`."""
    # Standardised, so that a bright cell counts as any other.
    mean_trace = z_scores(_interpolate_gaps(traces).T).mean(axis=0)
    rising = _smooth(np.diff(mean_trace), interval_min) > 0
    return _middle_windows(rising, interval_min, RISE_WINDOW_H, longest_h)


def overlapping_rises(traces: Array, interval_min: float) -> list[slice]:
    """Find the stretches in which every cell rises, cut to their middle 5 h if they are longer."""
    slopes = _smooth(np.diff(_interpolate_gaps(traces), axis=0), interval_min)
    return _middle_windows(slopes.min(axis=1) > 0, interval_min, SHORTEST_OVERLAP_H, RISE_WINDOW_H)


def phase_groups(traces: Array, interval_min: float) -> list[Array]:
    """Group the cells' indices by complete linkage, so that every pair in a group is in phase."""
    smooth = _smooth(_interpolate_gaps(traces), interval_min)
    tree = linkage(smooth.T, method="complete", metric="correlation")
    groups = fcluster(tree, 1 - IN_PHASE_CORRELATION, criterion="distance")
    return [np.flatnonzero(groups == group) for group in np.unique(groups)]


def _interpolate_gaps(traces: Array) -> Array:
    """Fill the gaps with straight lines, which are good enough to find the rises by."""
    return pd.DataFrame(traces).interpolate(limit_direction="both").to_numpy()


def _smooth(values: Array, interval_min: float) -> Array:
    return gaussian_filter1d(values, min(RISE_SMOOTHING_H * 60 / interval_min, len(values)), axis=0)


def _middle_windows(
    rising: Array, interval_min: float, shortest_h: float, longest_h: float
) -> list[slice]:
    """Take the middle of each run of `rising` steps that lasts for `shortest_h` or more."""
    most_steps = max(1, round(longest_h * 60 / interval_min))
    fewest_steps = max(1, round(shortest_h * 60 / interval_min))
    run_numbers, _ = label(rising)
    windows = []
    for (run,) in find_objects(run_numbers):
        steps = min(run.stop - run.start, most_steps)
        if steps >= fewest_steps:
            first = (run.start + run.stop - steps) // 2
            windows.append(slice(first, first + steps + 1))
    return windows
