"""What kind of numbers a table holds: logs, unlogged amounts, or cycle thresholds.

Their sizes and signs rule some kinds out. What is left is weighed by how the noise grows with
the level, or, in `clock`, by its model. No single row can decide.
"""

from enum import Enum

import numpy as np
import pandas as pd

from circakit.stats.arrays import Array

SCALES = ("auto", "as-is", "log2", "counts", "ct")
ZEROS = ("auto", "missing", "measured")

# No log-scale measurement gets this large.
HIGHEST_LOG = 40
# The brightest hundredth of the rows over their upper quartile: under 3 in real tables of logs,
# and 13 to 46 in unlogged ones.
HEAVY_TAIL, FEWEST_FOR_TAIL = 8, 20
# Background subtraction leaves negatives of up to this share of the top; centred data has deeper.
BACKGROUND_DEPTH = 0.05
# A run has 45 cycles at most, and some target is found before the 34th. Log2 protein intensities
# lie in the same range, but a proteome has more rows than a qPCR panel.
CYCLES, MOST_CYCLES, EARLY_CYCLE, MOST_TARGETS = (14, 40), 45, 34, 200
# A typical row's standard deviation (here from two quantiles) over its level is
# 0.01 to 0.12 in real logs, and 0.08 to 0.7 unlogged.
EVEN_VARIATION = 0.15
# By how much, on a log scale, noise may follow the level for other reasons: between rows, as it
# does on arrays, and within one, as about a spike.
SLACK_BETWEEN, SLACK_WITHIN = 0.25, 0.15
ENOUGH_ROWS = 1000
# The variance of log |z| for a normal z.
LOG_NOISE_VARIANCE = np.pi**2 / 8


class ValueKind(Enum):
    LOGS = "logs"
    UNLOGGED = "unlogged"
    CYCLES = "cycle thresholds"


def possible_kinds(values: Array) -> set[ValueKind]:
    """`values` are features by samples. Zeros count for nothing, since they may be gaps."""
    values = np.where(values == 0, np.nan, values)
    values = values[~np.isnan(values).all(axis=1)]
    if not len(values):
        return {ValueKind.LOGS}
    tops, lows = np.sort(np.nanmax(values, axis=1)), np.sort(np.nanmin(values, axis=1))
    stray = max(len(values) // 100, 1) if len(values) > 2 else 0
    top, low, quartile = tops[-1 - stray], lows[stray], tops[3 * len(tops) // 4]
    heavy = len(values) >= FEWEST_FOR_TAIL and top > HEAVY_TAIL * quartile > 0
    if low < 0:
        shallow = (top > HIGHEST_LOG or heavy) and -low < BACKGROUND_DEPTH * top
        return {ValueKind.UNLOGGED if shallow else ValueKind.LOGS}
    if len(values) < MOST_TARGETS and top <= MOST_CYCLES and lows[0] < EARLY_CYCLE:
        means = np.nanmean(values, axis=1)
        if ((means < CYCLES[0]) | (means > CYCLES[1])).sum() <= max(stray, len(means) // 5):
            return set(ValueKind)
    whole = (np.nan_to_num(values) % 1 == 0).all(axis=1).mean() > 0.5 and values.shape[1] > 1
    return (
        {ValueKind.UNLOGGED}
        if top > HIGHEST_LOG or heavy or whole
        else {ValueKind.LOGS, ValueKind.UNLOGGED}
    )


def log_odds_of_unlogged(values: Array, times: Array, conditions: Array) -> float:
    """Against logs. The noise of unlogged values is in proportion to them; that of logs is not."""
    order, values = np.lexsort([times, conditions]), values[:: -(-len(values) // ENOUGH_ROWS)]
    values = np.where(values > 0, values, np.nan)[:, order]
    times, conditions = times[order], conditions[order]
    # Replicates show the noise alone. Without them, neighbours in time have to do.
    neighbours = conditions[1:] == conditions[:-1]
    replicates = neighbours & (times[1:] == times[:-1])
    pairs = replicates if 3 * replicates.sum() >= neighbours.sum() else neighbours
    gaps = np.abs(np.diff(values))[:, pairs]
    seen = gaps > 0
    rows = seen.sum(axis=1) >= 2
    if not rows.any():
        return -np.inf
    noise = np.log(np.where(seen, gaps, np.nan)[rows])
    level = np.log(np.where(seen, (values[:, 1:] + values[:, :-1])[:, pairs] / 2, np.nan)[rows])
    row_noise, row_level = np.nanmean(noise, axis=1), np.nanmean(level, axis=1)
    within = (level - row_level[:, None])[seen[rows]], (noise - row_noise[:, None])[seen[rows]]
    between = row_level - row_level.mean(), row_noise - row_noise.mean()

    # Within conditions, since a shift of level between them is as usual in logs.
    table = pd.DataFrame(values[rows].T).groupby(conditions)
    middle = table.median().to_numpy()
    variation = np.nanmedian((table.quantile(0.8) - table.quantile(0.2)).to_numpy() / middle) / 1.7
    prior = np.clip(3 * np.log2(max(variation, 1e-9) / EVEN_VARIATION), -6, 2.5)
    if rows.sum() > 2 and np.nanmedian(np.abs(np.log(middle))) < 0.1:
        prior = 2.5  # Rows that all lie about 1 are ratios.
    return float(prior + _slope_odds(*between, SLACK_BETWEEN) + _slope_odds(*within, SLACK_WITHIN))


def _slope_odds(level: Array, noise: Array, slack: float) -> float:
    """For a slope of 1, against 0. Only evidence for 1 can come from other causes."""
    if (squares := level @ level) < 1e-12:
        return 0
    slope = np.clip(level @ noise / squares, -0.5, 1.5)
    doubt = LOG_NOISE_VARIANCE + (slope > 0.5) * slack**2 * len(level)
    return float(np.clip((slope - 0.5) * squares / doubt, -12, 12))
