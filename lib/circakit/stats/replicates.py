"""Count and average replicates, and interpolate missing values.

`values` is (rows, samples), with NaN where one is missing, and `times` (samples,) is sorted.
"""

import numpy as np

from circakit.stats.arrays import Array


def replicate_counts(values: Array, times: Array) -> Array:
    """Count each row's values at each distinct time: (rows, distinct times)."""
    _, starts = np.unique(times, return_index=True)
    return np.add.reduceat(~np.isnan(values), starts, axis=1, dtype=int)


def replicate_means(values: Array, times: Array) -> tuple[Array, Array]:
    """Return each row's mean at each distinct time (NaN if it has no value), and those times."""
    distinct_times, starts = np.unique(times, return_index=True)
    sums = np.add.reduceat(np.where(np.isnan(values), 0, values), starts, axis=1)
    counts = replicate_counts(values, times)
    return np.where(counts > 0, sums, np.nan) / np.maximum(counts, 1), distinct_times


def interpolate_gaps(values: Array, times: Array) -> Array:
    """Interpolate missing values linearly in time. At either end, repeat the nearest value."""
    present = ~np.isnan(values)
    if present.all():
        return values
    # For each cell, the nearest column with a value at or before it, and at or after it.
    n_samples = len(times)
    columns = np.arange(n_samples)
    previous = np.maximum.accumulate(np.where(present, columns, -1), axis=1)
    backwards = np.where(present, columns, n_samples)[:, ::-1]
    following = np.minimum.accumulate(backwards, axis=1)[:, ::-1]
    left = np.where(previous < 0, following, previous)
    right = np.where(following == n_samples, previous, following)

    interval = times[right] - times[left]
    fraction = (times - times[left]) / np.where(interval > 0, interval, np.inf)
    left_values = np.take_along_axis(values, left, axis=1)
    right_values = np.take_along_axis(values, right, axis=1)
    return left_values + fraction * (right_values - left_values)


def evenly_spaced(times: Array) -> bool:
    """Tell whether the distinct times are all the same step apart."""
    steps = np.diff(np.unique(times))
    return bool(np.allclose(steps, steps[0]))
