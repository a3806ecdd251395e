"""Replicates and gaps."""

import numpy as np

from circakit.stats.arrays import Array


def replicate_counts(values: Array, times: Array) -> Array:
    """How many values each row has at each distinct time. `times` is in rising order."""
    starts = np.unique(times, return_index=True)[1]
    return np.add.reduceat(~np.isnan(values), starts, axis=1, dtype=int)


def replicate_means(values: Array, times: Array) -> tuple[Array, Array]:
    """The mean at each distinct time (NaN where there is no value), and those times."""
    distinct, starts = np.unique(times, return_index=True)
    sums = np.add.reduceat(np.where(np.isnan(values), 0, values), starts, axis=1)
    counts = replicate_counts(values, times)
    return np.where(counts > 0, sums, np.nan) / np.maximum(counts, 1), distinct


def fill_gaps(values: Array, times: Array) -> Array:
    """Join each gap's neighbours by a line; a gap at either end repeats the nearest value."""
    present = ~np.isnan(values)
    if present.all():
        return values
    columns = np.arange(len(times))
    before = np.maximum.accumulate(np.where(present, columns, -1), axis=1)
    after = np.minimum.accumulate(np.where(present, columns, len(times))[:, ::-1], axis=1)[:, ::-1]
    before, after = (
        np.where(before < 0, after, before),
        np.where(after == len(times), before, after),
    )
    width = times[after] - times[before]
    share = (times - times[before]) / np.where(width > 0, width, np.inf)
    left, right = np.take_along_axis(values, before, 1), np.take_along_axis(values, after, 1)
    return left + share * (right - left)


def evenly_spaced(times: Array) -> bool:
    steps = np.diff(np.unique(times))
    return bool(np.allclose(steps, steps[0]))
