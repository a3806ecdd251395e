"""What the smallest values of a table mean: its zeros, and the size of one count.

Nothing here depends on the unit, so counts times any constant are still counts.
"""

import numpy as np

from circakit.stats.arrays import Array

# Rows with more zeros than this may be genes that are off, and say nothing of what a zero is.
MOST_ZEROS = 0.4
# How many standard deviations a row's other values lie above its zeros: 1.5 to 2.1 in real
# sequencing tables, and up to 3 in their logs.
FAR_FROM_ZERO, FAR_FROM_ZERO_IN_LOGS = 2.4, 8
# Counting noise makes the rows that touch zero this much noisier than the bright ones, at least.
COUNTING_NOISE = 1.2
# Fewer rows with zeros than this, in number or in share, could be accidents.
FEWEST_LOW_ROWS, LEAST_LOW_SHARE = 20, 0.02
# Where even the dimmest tenth of the rows is this many steps high, the steps are only rounding.
MOST_STEPS = 100
SAMPLED_VALUES = 20_000


def zeros_are_gaps(values: Array, *, unlogged: bool) -> bool:
    """Whether the zeros stand apart from their rows' other values. Low counts run into them."""
    zeros = (values == 0).sum(axis=1) / np.maximum((~np.isnan(values)).sum(axis=1), 1)
    positive = np.where(values > 0, values, np.nan)
    varied = np.fmax.reduce(positive, axis=1) > np.fmin.reduce(positive, axis=1)
    touching = positive[varied & (zeros > 0) & (zeros <= MOST_ZEROS)]
    if not len(touching):
        return False
    noise = _variation(touching)
    if not unlogged:
        return bool(noise < 1 / FAR_FROM_ZERO_IN_LOGS)
    if np.median(np.nanmin(touching, axis=1)) < 2.5 * lattice_step(values):
        return False
    clear = positive[varied & (zeros == 0)]
    bright = clear[np.argsort(np.nanmean(clear, axis=1))[len(clear) // 2 :]]
    no_noisier = len(bright) > 0 and noise < COUNTING_NOISE * _variation(bright)
    return bool(noise < 1 / FAR_FROM_ZERO or no_noisier)


def count_size(values: Array) -> float:
    """The value of one count, or 0 if these are no counts. Their zeros are measurements.

    Fractional counts show it too: a row that touches zero has one count for its lowest value.
    """
    positive = np.where(values > 0, values, np.nan)
    lowest = np.fmin.reduce(positive, axis=1)
    touching = lowest[(values <= 0).any(axis=1) & ~np.isnan(lowest)]
    step = lattice_step(values)
    if len(touching) >= max(FEWEST_LOW_ROWS, LEAST_LOW_SHARE * len(values)):
        return max(step, float(np.median(touching)))
    return step if step and np.nanquantile(lowest, 0.1) < MOST_STEPS * step else 0.0


def lattice_step(values: Array) -> float:
    """The step of which most values are whole multiples, or 0."""
    positive = values[values > 0]
    distinct, repeats = np.unique(
        positive[:: max(len(positive) // SAMPLED_VALUES, 1)], return_counts=True
    )
    if len(distinct) < 3:
        return float(distinct[0]) if len(distinct) else 0.0
    # Estimated counts are fractional only for genes that share reads, so 1 is still the commonest.
    for step in (distinct[repeats.argmax()], np.diff(distinct).min()):
        multiples = distinct / step
        whole = (
            (np.abs(multiples - multiples.round()) < 1e-3) & (multiples > 0.5) & (multiples < 1e9)
        )
        others = distinct != step
        if repeats[whole & others].sum() > 0.6 * repeats[others].sum():
            return float(f"{step:.9g}")
    return 0.0


def _variation(rows: Array) -> float:
    return float(np.median(np.nanstd(rows, axis=1) / np.nanmean(rows, axis=1)))
