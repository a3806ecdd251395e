"""Judge what the smallest values of a table mean: its zeros, and the value of one count.

Counts times any constant are still known for counts.
"""

import numpy as np

from circakit.preprocess.fading import fade_in
from circakit.stats.arrays import Array

# Rows with a larger share of zeros may be genes that are off, and say nothing of what a zero is.
MOST_ZERO_SHARE = 0.4
# Zeros are missing values if a row's other values lie this many standard deviations above them.
# Real sequencing tables, whose zeros are measured, have 1.5 to 2.1, and up to 3 in their logs.
FAR_FROM_ZERO, FAR_FROM_ZERO_IN_LOGS = 2.4, 8
# Counting noise makes the rows that have zeros at least this much noisier than the high rows.
COUNTING_NOISE_RATIO = 1.2
# Fewer rows with zeros than this, in number or in share, could be accidents.
FEWEST_ROWS_WITH_ZEROS, LEAST_SHARE_WITH_ZEROS = 20, 0.02
# With this part of that number or less, they say nothing of what one count is.
ACCIDENTAL_PART = 0.25
# Where even the lowest tenth of the rows is this many steps high, the steps are only rounding.
ROUNDING_STEPS = 100


def zeros_are_missing(values: Array, *, unlogged: bool) -> bool:
    """Judge whether the zeros of `values` (rows, samples) stand for missing values.

    They do if they stand apart from their rows' other values, as in proteomics. Low counts run
    down into their zeros, which are measurements.
    """
    zero_share = (values == 0).sum(axis=1) / np.maximum((~np.isnan(values)).sum(axis=1), 1)
    positive = np.where(values > 0, values, np.nan)
    varies = np.fmax.reduce(positive, axis=1) > np.fmin.reduce(positive, axis=1)
    rows_with_zeros = positive[varies & (zero_share > 0) & (zero_share <= MOST_ZERO_SHARE)]
    if not len(rows_with_zeros):
        return False
    # One over this is how many standard deviations the other values lie above zero.
    cv = _median_cv(rows_with_zeros)
    if not unlogged:
        return cv < 1 / FAR_FROM_ZERO_IN_LOGS
    if np.median(np.nanmin(rows_with_zeros, axis=1)) < 2.5 * lattice_step(values):
        return False  # These rows also hold counts of 1 or 2.
    if cv < 1 / FAR_FROM_ZERO:
        return True

    other_rows = positive[varies & (zero_share == 0)]
    if not len(other_rows):
        return False
    levels = np.nanmean(other_rows, axis=1)
    return cv < COUNTING_NOISE_RATIO * _median_cv(other_rows[levels >= np.median(levels)])


def value_of_one_count(values: Array) -> float:
    """Estimate what one count adds to unlogged `values` (rows, samples), or 0 if not counts.

    It is 1 for raw counts, and about 0.05 for CPM from 20 million reads. Any zeros left in `values`
    are taken as measured, and a row that has them typically has one count as its next lowest value.
    """
    lowest = np.fmin.reduce(np.where(values > 0, values, np.nan), axis=1)
    lowest_beside_zeros = lowest[(values <= 0).any(axis=1) & ~np.isnan(lowest)]
    step = lattice_step(values)
    rows_needed = max(FEWEST_ROWS_WITH_ZEROS, LEAST_SHARE_WITH_ZEROS * len(values))
    # The value grows with the evidence, so that no one row brings in a whole pseudocount.
    evidence = fade_in(len(lowest_beside_zeros) / rows_needed, (ACCIDENTAL_PART, 1))
    if evidence and step == 1:
        return step  # Raw counts. If low rows were filtered out, few of the rest hold a 1.
    if evidence:
        return max(step, evidence * float(np.median(lowest_beside_zeros)))
    if step and np.nanquantile(lowest, 0.1) < ROUNDING_STEPS * step:
        return step
    return 0.0


def lattice_step(values: Array) -> float:
    """Find the step of which most positive values are whole multiples, or 0 if there is none."""
    distinct, repeats = np.unique(values[values > 0], return_counts=True)
    if len(distinct) < 3:
        return float(distinct[0]) if len(distinct) else 0.0
    # Estimated counts are fractional only for genes that share reads, so 1 is still the commonest.
    commonest = distinct[repeats.argmax()]
    smallest_difference = np.diff(distinct).min()
    for step in (commonest, smallest_difference):
        multiples = distinct / step
        near_whole = np.abs(multiples - multiples.round()) < 1e-3
        is_multiple = near_whole & (multiples > 0.5) & (multiples < 1e9)
        others = distinct != step
        if repeats[is_multiple & others].sum() > 0.6 * repeats[others].sum():
            return float(f"{step:.9g}")  # Drops the rounding error of a difference.
    return 0.0


def _median_cv(rows: Array) -> float:
    """Return the median of the rows' coefficients of variation."""
    return float(np.median(np.nanstd(rows, axis=1) / np.nanmean(rows, axis=1)))
