"""A plate's traces, averaged in bins of time that they all share."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import floor
from typing import Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from circakit.recordings.cleaning import Frames, is_at_rest, usual_interval
from circakit.stats.arrays import Array

# A plate gets about USUAL_BINS, since the time to fit it grows with their cube. But the shortest
# period always spans between these numbers of them, frames allowing.
USUAL_BINS = 56
FINE_BINS = 400  # For a second look at a few traces.
MOST_BINS_PER_CYCLE = 11
FEWEST_BINS_PER_CYCLE = 4
# The SD of the filter that gives a trace's level, in circadian hours.
LEVEL_SMOOTHING_H = 12
# A trace that dips further below zero than this share of its level has had its baseline removed.
DEEPEST_DIP = 0.2


@dataclass(frozen=True)
class Plate:
    """Binned traces. Each array but `times` is (wells, bins).

    Times are in circadian hours since the plate's first frame: hours, rescaled so that the range of
    periods lies about 24. All the lengths in the model can then be constants.
    """

    times: Array  # (bins,) The mean time of each bin's frames.
    width: float
    well_times: Array  # The same for each well, since dishes may be read in turn.
    values: Array  # 0 where a well has no frames.
    n_frames: Array
    scatter: Array  # Of the frames about their neighbours; only its trend is used.
    jumps: Array  # How many lie before the bin; a fraction if one is within it.

    def take(self, wells: Array | slice, bins: Array | slice = slice(None)) -> Self:
        """Keep some of the wells, and some of the bins."""
        names = ("well_times", "values", "n_frames", "scatter", "jumps")
        arrays = {name: getattr(self, name)[wells][:, bins] for name in names}
        return replace(self, times=self.times[bins], **arrays)

    @cached_property
    def present(self) -> Array:
        """Mark the bins in which a well has frames."""
        return self.n_frames > 0

    @cached_property
    def starts(self) -> Array:
        """The time (wells,) at which each well's first bin opens."""
        first_bins = np.where(self.present, self.well_times, np.inf).min(axis=1)
        return np.maximum(first_bins - self.width / 2, 0)

    @cached_property
    def jump_terms(self) -> Array:
        """A step (wells, most jumps, bins) at each of a well's jumps, and then rows of zeros."""
        numbers = np.arange(np.ceil(self.jumps.max(initial=0)))
        return np.clip(self.jumps[:, None] - numbers[:, None], 0, 1)

    def mean(self, values: Array) -> Array:
        """Average `values` (wells, bins) over each well's own bins, as (wells, 1)."""
        return np.vecdot(values, self.present)[:, None] / self.present.sum(axis=1, keepdims=True)

    def smooth(self, values: Array, sd: float) -> Array:
        """Take a moving mean of `values` (wells, bins), with Gaussian weights."""
        # The floor carries the mean across a gap of any length.
        weights = np.exp(-(((self.times[:, None] - self.times) / sd) ** 2) / 2) + 1e-12
        return (values * self.present) @ weights / (self.present @ weights)

    def levels(self) -> Array:
        """Make a first guess at each baseline. It is NaN if the wave cannot be relative to it."""
        level = self.smooth(self.values, LEVEL_SMOOTHING_H)
        positive = ((level > 0) & (self.values > -DEEPEST_DIP * level)).all(axis=1, keepdims=True)
        return np.where(positive, level, np.nan)

    def noise_trend(self, level: Array) -> Array:
        """Give the size of the noise in each bin, beside the well's average and its `level`."""
        scatter = self.scatter / np.nan_to_num(level, nan=1)
        # An opening transient or a burst is not noise.
        scatter = np.minimum(scatter, 2 * self.mean(scatter)) + 1e-100
        trend = self.smooth(scatter, LEVEL_SMOOTHING_H)
        return np.maximum(trend / self.mean(trend), 0.2)

    @cached_property
    def sd(self) -> Array:
        """The SD (wells, 1) of each trace."""
        return np.sqrt(self.mean((self.values - self.mean(self.values)) ** 2))

    def working_response(self, level: Array, values: Array | None = None) -> Array:
        """Take each trace's logarithm, linearised about its `level`; or with none, standardise it.

        That is the working response of a generalised linear model with a log link. It turns
        baseline * (1 + wave) into log(baseline) + wave. The logarithm itself would distort a deep
        wave, and dividing alone would filter the noise into a false rhythm.
        """
        values = self.values if values is None else values
        relative = np.log(level / self.sd) + values / level - 1
        return self.present * np.where(np.isnan(level), values / self.sd, relative)

    def to_readings(self, response: Array, level: Array) -> Array:
        """Convert from the scale of `working_response` back to the units of the readings."""
        relative = level * (1 + response - np.log(level / self.sd))
        return np.where(np.isnan(level), response * self.sd, relative)


def bin_traces(traces: list[Frames], shortest: float, edge: float, wanted_bins: int) -> Plate:
    """Average the frames in about `wanted_bins`, if that suits the `shortest` period.

    One bin opens at the time `edge`.
    """
    end = max(trace.times[-1] for trace in traces)
    span = end - min(trace.times[0] for trace in traces)
    interval = float(np.median([usual_interval(trace.times) for trace in traces]))
    widths = shortest / MOST_BINS_PER_CYCLE, shortest / FEWEST_BINS_PER_CYCLE
    width = float(np.clip(span / wanted_bins, *widths))
    width = interval * max(1, floor(width / interval + 0.25))  # A whole number of frames.
    # Edges lie a little before the frames, so that rounding cannot move a frame to another bin.
    origin = edge - interval / 4 - width * np.ceil(edge / width)
    n_bins = int((end - origin) / width) + 1

    sums = np.zeros((5, len(traces), n_bins))
    for well, (times, values, jumps) in enumerate(traces):
        bins = ((times - origin) / width).astype(int)
        if is_at_rest(values):
            # A short bout would move to the middle of its bin. Spread out, it keeps its time.
            values = uniform_filter1d(values, round(width / interval) | 1)
        bends = np.abs(np.diff(values, 2))
        scatter = np.concatenate([bends[:1], bends, bends[-1:]])
        for row, weights in enumerate([None, times, values, scatter, jumps]):
            sums[row, well] = np.bincount(bins, weights, n_bins)

    # A bin that lacks most of its frames is too far off its time, and too noisy.
    usual_frames = np.sum(sums[0] ** 2, axis=1) / np.sum(sums[0], axis=1)
    sums *= sums[0] >= usual_frames[:, None] / 2
    sums = sums[:, :, sums[0].any(axis=0)]
    n_frames = sums[0]
    well_times, values, scatter, jumps = sums[1:] / np.maximum(n_frames, 1)
    times = sums[1].sum(axis=0) / n_frames.sum(axis=0)
    well_times = np.where(n_frames > 0, well_times, times)
    jumps = np.maximum.accumulate(jumps, axis=1)
    return Plate(times, width, well_times, values, n_frames, scatter, jumps)
