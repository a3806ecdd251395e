"""Cleaning one trace's frames of padding, spikes and dark stretches, and finding its jumps.

Times and values are (frames,), in order of time.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from circakit.stats.arrays import Array

# In typical steps from frame to frame. For white noise, such a step is about one SD.
SPIKE_STEPS = 6
JUMP_STEPS = 10
NEARBY_FRAMES = 25
# A burst is a spike if it lasts one frame, or else is within both of these.
MOST_SPIKE_FRAMES = 3
LONGEST_SPIKE_H = 1
# With more jumps than this, they are taken for the trace's nature, and none counts.
MOST_JUMPS = 5
# A jump down to this share of the reading before is a dish taken out, or a failed detector.
DARK_SHARE = 0.2
# An earlier fall does not count, since a recording may open with one.
FEWEST_FRAMES_BEFORE_DARK = 12


class Frames(NamedTuple):
    """The usable frames of a trace. Each array is (frames,)."""

    times: Array
    values: Array
    jumps: Array  # How many sudden changes of level lie before the frame.


def clean_trace(times: Array, values: Array) -> Frames:
    """Drop the frames that are missing, padded or dark, and replace the spikes."""
    present = _has_reading(values)
    times, values = times[present], values[present]
    # A trace at rest has no noise by which to judge a fault. Most others have no fault.
    if is_at_rest(values) or not _has_sudden_step(values):
        return Frames(times, values, np.zeros(len(times)))

    values = remove_spikes(times, values)
    jumps = _is_jump(times, values)
    lit = ~_is_dark(values, jumps)
    return Frames(times[lit], values[lit], (jumps & lit).cumsum()[lit])


def remove_spikes(times: Array, values: Array) -> Array:
    """Replace short bursts, as from cosmic rays or an opened lid, by the median."""
    frames = min(max(round(LONGEST_SPIKE_H / usual_interval(times)), 1), MOST_SPIKE_FRAMES)
    median = median_filter(values, 2 * frames + 1, mode="nearest")
    return np.where(np.abs(values - median) > SPIKE_STEPS * _typical_steps(values), median, values)


def is_at_rest(values: Array) -> bool:
    """Say whether a trace mostly stands still, as counts of activity do between their bouts."""
    return bool(2 * np.count_nonzero(values[1:] != values[:-1]) <= len(values))


def usual_interval(times: Array) -> float:
    """Give the median time between frames that differ in time."""
    intervals = np.diff(times)
    return _middle(intervals[intervals > 0]) if intervals.any() else np.inf


def _has_reading(values: Array) -> Array:
    """Mark the frames that have a reading.

    Instruments pad a shorter trace with zeros, so those at the ends of a positive trace are none.
    """
    present = ~np.isnan(values)
    non_zero = np.flatnonzero(present & (values != 0))
    if len(non_zero):
        first, last = non_zero[0], non_zero[-1]
        if not (values[first : last + 1] <= 0).any():
            present[:first] = False
            present[last + 1 :] = False
    return present


def _has_sudden_step(values: Array) -> bool:
    return bool((np.abs(np.diff(values)) > SPIKE_STEPS * _typical_steps(values)[1:]).any())


def _is_jump(times: Array, values: Array) -> Array:
    """Mark the frames that follow a sudden change of level, as when the medium is changed."""
    jumps = np.append(False, np.abs(np.diff(values)) > JUMP_STEPS * _typical_steps(values)[1:])
    if jumps.any():
        jumps[1:] &= np.diff(times) < 3 * usual_interval(times)  # Across a gap, the wave moves far.
    return jumps if jumps.sum() <= MOST_JUMPS else np.zeros_like(jumps)


def _is_dark(values: Array, jumps: Array) -> Array:
    """Mark the frames from a sudden fall to near zero until the light comes back."""
    dark = np.zeros(len(values), bool)
    for jump in np.flatnonzero(jumps):
        threshold = DARK_SHARE * values[jump - 1]
        if jump > FEWEST_FRAMES_BEFORE_DARK and not dark[jump] and np.abs(values[jump]) < threshold:
            light_is_back = np.logical_or.accumulate(np.abs(values[jump:]) > threshold)
            dark[jump:] = ~light_is_back
    return dark


def _typical_steps(values: Array) -> Array:
    """Give the median size of a step near each frame, or in the whole trace if that is larger."""
    steps = np.abs(np.diff(values))
    steps = np.append(steps[0], steps)
    # Medians of blocks are several times quicker than a running median.
    size = min(NEARBY_FRAMES, len(steps))
    blocks = steps[: len(steps) // size * size].reshape(-1, size)
    medians = np.maximum(np.sort(blocks)[:, size // 2], _middle(steps))
    return np.interp(np.arange(len(steps)), size * (np.arange(len(blocks)) + 0.5), medians)


def _middle(values: Array) -> float:
    """Give the upper median, in a tenth of the time that `np.median` takes on one trace."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
