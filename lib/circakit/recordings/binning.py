"""From a trace's frames to at most a few hundred bins, without spikes."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from circakit.stats.arrays import Array

# In the shortest period. Past USUAL_BINS in all, bins widen, since time grows with their cube.
FINEST_PER_CYCLE, COARSEST_PER_CYCLE, USUAL_BINS = 11, 4, 100
# In typical steps from frame to frame. For white noise that is 6 standard deviations.
SPIKE_STEPS, JUMP_STEPS = 6, 10
MOST_JUMPS = 5
# A jump down to this share of the reading before is a dish taken out, or a failed detector.
DARK, FEWEST_BEFORE_DARK = 0.2, 12


class Bins(NamedTuple):
    times: Array  # The mean of each bin's frames.
    values: Array
    frames: Array
    scatter: Array  # Of the frames about their neighbours; only its trend is used.
    jumps: Array  # How many lie before the bin; a fraction if one is within it.
    time_variance: float  # Within a bin. Averaging flattens a wave by this.

    def take(self, kept: Array) -> "Bins":
        return Bins._make([*(each[kept] for each in self[:5]), self.time_variance])


def recorded(values: Array) -> Array:
    """Which frames have a reading. Instruments fill the ends of a shorter trace with zeros."""
    present = ~np.isnan(values)
    read = np.flatnonzero(present & (values != 0))
    if len(read) and not (values[read[0] : read[-1] + 1] <= 0).any():
        present[: read[0]] = present[read[-1] + 1 :] = False
    return present


def without_spikes(values: Array) -> Array:
    """Bursts of up to three frames, as from cosmic rays or an opened lid, become the median."""
    middle = median_filter(values, 7, mode="nearest")
    return np.where(np.abs(values - middle) > SPIKE_STEPS * _typical_steps(values), middle, values)


def lit(times: Array, values: Array) -> Array:
    """Which frames are not in a dark stretch. No value is missing."""
    kept = np.ones(len(values), bool)
    for fall in np.flatnonzero(_jumps(times, values)):
        before = values[fall - 1]
        if fall > FEWEST_BEFORE_DARK and kept[fall] and np.abs(values[fall]) < DARK * before:
            kept[fall:] = np.logical_or.accumulate(np.abs(values[fall:]) > DARK * before)
    return kept


def _jumps(times: Array, values: Array) -> Array:
    """The frames that follow a sudden change of level, as when the medium is changed."""
    jumps = np.abs(np.diff(values, prepend=values[0])) > JUMP_STEPS * _typical_steps(values)
    steps = np.diff(times, prepend=times[0])
    jumps &= steps < 3 * np.median(steps)  # Across a gap, the wave itself moves far.
    return jumps & (jumps.sum() <= MOST_JUMPS)


def _typical_steps(values: Array) -> Array:
    steps = np.abs(np.diff(values, prepend=values[1]))
    typical = np.maximum(median_filter(steps, 25, mode="mirror"), np.median(steps))
    return typical if typical.all() else np.maximum(typical, steps.mean())  # Few photons.


def binned(times: Array, values: Array, shortest: float) -> Bins:
    """`times` ascend, and no value is missing."""
    width = np.clip(
        np.ptp(times) / USUAL_BINS, shortest / FINEST_PER_CYCLE, shortest / COARSEST_PER_CYCLE
    )
    if (interval := np.median(np.diff(times))) > 0:
        width = interval * max(1, round(width / interval))
    places = np.floor((times - times[0] + interval / 2) / width)
    _, which, frames = np.unique(places, return_inverse=True, return_counts=True)
    bends = np.pad(np.abs(np.diff(values, 2)), 1, mode="edge")
    centres, means, scatter, jumps = (
        np.bincount(which, each) / frames
        for each in (times, values, bends, _jumps(times, values).cumsum())
    )
    return Bins(
        centres, means, frames, scatter, jumps, float(np.mean((times - centres[which]) ** 2))
    )
