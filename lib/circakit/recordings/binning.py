"""Cleaning one trace's frames of padding, spikes and dark stretches, and averaging them in bins.

Times and values are (frames,), in order of time. Only `has_reading` takes missing values.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import median_filter

from circakit.stats.arrays import Array

# A trace gets about USUAL_BINS, since the time to fit it grows with their cube. But the shortest
# period always spans between these numbers of them, frames allowing.
USUAL_BINS = 100
MOST_BINS_PER_CYCLE = 11
FEWEST_BINS_PER_CYCLE = 4
# In typical steps from frame to frame. For white noise, such a step is about one SD.
SPIKE_STEPS = 6
JUMP_STEPS = 10
# With more jumps than this, they are taken for the trace's nature, and none counts.
MOST_JUMPS = 5
# A jump down to this share of the reading before is a dish taken out, or a failed detector.
DARK_SHARE = 0.2
# An earlier fall does not count, since a recording may open with one.
FEWEST_FRAMES_BEFORE_DARK = 12


class Bins(NamedTuple):
    """A trace averaged in bins of time. Each array is (bins,)."""

    times: Array  # The mean time of each bin's frames.
    values: Array
    n_frames: Array
    scatter: Array  # Of the frames about their neighbours; only its trend is used.
    n_jumps: Array  # How many lie before the bin; a fraction if one is within it.
    time_variance: float  # Of the frames' times within a bin. Averaging flattens a wave by this.

    def take(self, kept: Array) -> Self:
        """Keep only the bins that `kept` marks."""
        return self._replace(
            times=self.times[kept],
            values=self.values[kept],
            n_frames=self.n_frames[kept],
            scatter=self.scatter[kept],
            n_jumps=self.n_jumps[kept],
        )


def has_reading(values: Array) -> Array:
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


def remove_spikes(values: Array) -> Array:
    """Replace bursts of up to three frames, as from cosmic rays or an opened lid, by the median."""
    median = median_filter(values, 7, mode="nearest")
    return np.where(np.abs(values - median) > SPIKE_STEPS * _typical_steps(values), median, values)


def is_dark(times: Array, values: Array) -> Array:
    """Mark the frames from a sudden fall to near zero until the light comes back."""
    dark = np.zeros(len(values), bool)
    for jump in np.flatnonzero(_is_jump(times, values)):
        threshold = DARK_SHARE * values[jump - 1]
        if jump > FEWEST_FRAMES_BEFORE_DARK and not dark[jump] and np.abs(values[jump]) < threshold:
            light_is_back = np.logical_or.accumulate(np.abs(values[jump:]) > threshold)
            dark[jump:] = ~light_is_back
    return dark


def bin_frames(times: Array, values: Array, shortest: float) -> Bins:
    """Average the frames in bins that are narrow enough for the `shortest` period."""
    width = np.clip(
        np.ptp(times) / USUAL_BINS, shortest / MOST_BINS_PER_CYCLE, shortest / FEWEST_BINS_PER_CYCLE
    )
    interval = np.median(np.diff(times))
    if interval > 0:
        width = interval * max(1, round(width / interval))  # A whole number of frames.
    slots = np.floor((times - times[0] + interval / 2) / width)
    # A slot without frames gets no bin.
    _, bin_of_frame, n_frames = np.unique(slots, return_inverse=True, return_counts=True)

    def bin_means(of_frames: Array) -> Array:
        return np.bincount(bin_of_frame, of_frames) / n_frames

    bin_times = bin_means(times)
    second_differences = np.pad(np.abs(np.diff(values, 2)), 1, mode="edge")
    return Bins(
        times=bin_times,
        values=bin_means(values),
        n_frames=n_frames,
        scatter=bin_means(second_differences),
        n_jumps=bin_means(_is_jump(times, values).cumsum()),
        time_variance=float(np.mean((times - bin_times[bin_of_frame]) ** 2)),
    )


def _is_jump(times: Array, values: Array) -> Array:
    """Mark the frames that follow a sudden change of level, as when the medium is changed."""
    jumps = np.abs(np.diff(values, prepend=values[0])) > JUMP_STEPS * _typical_steps(values)
    intervals = np.diff(times, prepend=times[0])
    jumps &= intervals < 3 * np.median(intervals)  # Across a gap, the wave itself moves far.
    return jumps if jumps.sum() <= MOST_JUMPS else np.zeros_like(jumps)


def _typical_steps(values: Array) -> Array:
    """Give the median size of a step near each frame, or in the whole trace if that is larger."""
    steps = np.abs(np.diff(values, prepend=values[1]))
    typical = np.maximum(median_filter(steps, 25, mode="mirror"), np.median(steps))
    # With few photons, most steps can be 0.
    return typical if typical.all() else np.maximum(typical, steps.mean())
