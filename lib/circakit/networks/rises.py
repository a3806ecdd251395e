"""AFGC's first step: the stretches where mRNA rises, differenced and joined."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.ndimage import find_objects, gaussian_filter1d, label

from circakit.stats.arrays import Array, z_scores

# The middle of a rise, which the paper picks by eye. A shorter overlap would hold few frames beyond
# those that its lags use up.
WINDOW_H, SHORTEST_OVERLAP_H = 5.0, 1.0
# Less would let noise break a rise in pieces, and more would blur its ends.
SMOOTHING_H = 1.0
# Cells whose smoothed traces correlate this well are within about 2 h of each other.
IN_PHASE = 0.85


def differenced_rises(traces: Array, interval_min: float) -> Array:
    """From the mean trace if the cells are in phase, and otherwise where all of them rise."""
    in_phase = np.corrcoef(_smooth(_filled(traces), interval_min).T).min() >= IN_PHASE
    return differenced(
        traces, (rise_windows if in_phase else overlapping_rises)(traces, interval_min)
    )


def differenced(traces: Array, windows: list[slice]) -> Array:
    """Frames that touch a gap are left out: filled-in values would pass for shared noise."""
    changes = np.concatenate([traces[:0], *(np.diff(traces[window], axis=0) for window in windows)])
    return changes[~np.isnan(changes).any(axis=1)]


def rise_windows(traces: Array, interval_min: float) -> list[slice]:
    """The frames in the middle 5 h of each rise of the smoothed mean trace (frames by cells)."""
    mean = z_scores(_filled(traces).T).mean(axis=0)  # A bright cell counts as any other.
    return _middles(_smooth(np.diff(mean), interval_min) > 0, interval_min, WINDOW_H)


def overlapping_rises(traces: Array, interval_min: float) -> list[slice]:
    rising = _smooth(np.diff(_filled(traces), axis=0), interval_min).min(axis=1) > 0
    return _middles(rising, interval_min, SHORTEST_OVERLAP_H)


def phase_groups(traces: Array, interval_min: float) -> list[Array]:
    """Groups of cells in which every pair is in phase."""
    tree = linkage(_smooth(_filled(traces), interval_min).T, "complete", "correlation")
    groups = fcluster(tree, 1 - IN_PHASE, "distance")
    return [np.flatnonzero(groups == group) for group in np.unique(groups)]


def _filled(traces: Array) -> Array:
    """Good enough to find the rises by."""
    return pd.DataFrame(traces).interpolate(limit_direction="both").to_numpy()


def _smooth(values: Array, interval_min: float) -> Array:
    return gaussian_filter1d(values, min(SMOOTHING_H * 60 / interval_min, len(values)), axis=0)


def _middles(rising: Array, interval_min: float, shortest_h: float) -> list[slice]:
    longest, shortest = (
        max(1, round(hours * 60 / interval_min)) for hours in (WINDOW_H, shortest_h)
    )
    windows = []
    for (run,) in find_objects(label(rising)[0]):
        if (steps := min(run.stop - run.start, longest)) >= shortest:
            first = (run.start + run.stop - steps) // 2
            windows.append(slice(first, first + steps + 1))
    return windows
