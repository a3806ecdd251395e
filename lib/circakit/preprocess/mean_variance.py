"""Tell unlogged values from logs by how their noise grows with their level.

The noise of unlogged values is in proportion to them, so log noise against log level has a slope
of 1. The noise of logs does not depend on them, so the slope is 0.
"""

import numpy as np

from circakit.stats.arrays import Array

# The coefficient of variation that favours neither scale. A typical row's is 0.01 to 0.12 in real
# logs, and 0.08 to 0.7 unlogged.
NEUTRAL_CV = 0.15
# From the 20th to the 80th percentile of a normal distribution, in standard deviations.
NORMAL_QUINTILE_RANGE = 1.7
# Bounds on each source of evidence, as log odds.
LOWEST_PRIOR_LOG_ODDS, HIGHEST_PRIOR_LOG_ODDS = -6, 2.5
MOST_SLOPE_LOG_ODDS = 12
# By how much, on a log scale, noise may follow the level for other reasons: between rows, as it
# does on arrays, and within one, as about a spike.
SLACK_BETWEEN_ROWS, SLACK_WITHIN_ROWS = 0.25, 0.15
# The variance of log |z| for a normal z.
LOG_NOISE_VARIANCE = np.pi**2 / 8


def log_odds_of_unlogged(values: Array, times: Array, conditions: Array) -> float:
    """Return the log odds that `values` (rows, samples) are unlogged amounts, and not logs.

    `times` and `conditions` (as numbers) are (samples,). The odds add up a prior from the rows'
    coefficient of variation, and the slope of noise against level both between and within rows.
    """
    values = np.where(values > 0, values, np.nan)
    noise, level = _noise_and_level(values, times, conditions)
    differ = noise > 1e-12 * level
    usable = differ.sum(axis=1) >= 2
    if not usable.any():
        return -np.inf
    log_noise = np.log(np.where(differ, noise, np.nan)[usable])
    log_level = np.log(np.where(differ, level, np.nan)[usable])

    row_noise = np.nanmean(log_noise, axis=1)
    row_level = np.nanmean(log_level, axis=1)
    between_rows = _slope_log_odds(
        row_level - row_level.mean(), row_noise - row_noise.mean(), SLACK_BETWEEN_ROWS
    )
    within_rows = _slope_log_odds(
        (log_level - row_level[:, None])[differ[usable]],
        (log_noise - row_noise[:, None])[differ[usable]],
        SLACK_WITHIN_ROWS,
    )
    return float(_prior_log_odds(values[usable], conditions) + between_rows + within_rows)


def _noise_and_level(values: Array, times: Array, conditions: Array) -> tuple[Array, Array]:
    """Return measures of each row's noise, and the levels at which they were taken.

    Both are (rows, measures). Replicates show the noise alone. If there are few, the differences
    between neighbours in time have to do.
    """
    groups, group_index, sizes = np.unique(
        np.column_stack([conditions, times]), axis=0, return_inverse=True, return_counts=True
    )
    by_group = values[:, np.argsort(group_index.ravel())]
    starts = np.cumsum(sizes) - sizes
    n_measured = np.add.reduceat(~np.isnan(by_group), starts, axis=1, dtype=float)
    n_measured[n_measured == 0] = np.nan
    means = np.add.reduceat(np.nan_to_num(by_group), starts, axis=1) / n_measured

    neighbours = groups[1:, 0] == groups[:-1, 0]
    if 2 * (sizes - 1).sum() < neighbours.sum():
        pair_means = (means[:, 1:] + means[:, :-1]) / 2
        return np.abs(np.diff(means))[:, neighbours], pair_means[:, neighbours]
    squares = np.nan_to_num(by_group - means.repeat(sizes, axis=1)) ** 2
    sds = np.sqrt(np.add.reduceat(squares, starts, axis=1) / np.maximum(n_measured - 1, 1))
    # A group counts once for each of its degrees of freedom.
    return sds.repeat(sizes - 1, axis=1), means.repeat(sizes - 1, axis=1)


def _prior_log_odds(values: Array, conditions: Array) -> float:
    """Return the log odds of unlogged values, from how much the rows vary for their level."""
    # Within conditions, since a shift of level between them is as usual in logs.
    by_condition = [_row_quintiles(values[:, conditions == n]) for n in np.unique(conditions)]
    lower, medians, upper = np.hstack(by_condition)
    cv = np.nanmedian((upper - lower) / medians) / NORMAL_QUINTILE_RANGE
    if len(values) > 2 and np.nanmedian(np.abs(np.log(medians))) < 0.1:
        return HIGHEST_PRIOR_LOG_ODDS  # Rows that all lie about 1 are ratios.
    log_odds = 3 * np.log2(max(cv, 1e-9) / NEUTRAL_CV)
    return np.clip(log_odds, LOWEST_PRIOR_LOG_ODDS, HIGHEST_PRIOR_LOG_ODDS)


def _row_quintiles(values: Array) -> Array:
    """Return each row's 20th, 50th and 80th percentile, (3, rows), skipping any NaN."""
    # `np.nanquantile` would take the rows one at a time.
    ordered, rows = np.sort(values, axis=1), np.arange(len(values))
    last = np.maximum((~np.isnan(values)).sum(axis=1) - 1, 0)
    positions = np.outer([0.2, 0.5, 0.8], last)
    below, above = (
        ordered[rows, positions.astype(int)],
        ordered[rows, np.ceil(positions).astype(int)],
    )
    return below + positions % 1 * (above - below)


def _slope_log_odds(log_level: Array, log_noise: Array, slack: float) -> float:
    """Return the normal log likelihood ratio of a slope of 1 against 0, for centred logs."""
    sum_of_squares = log_level @ log_level
    if sum_of_squares < 1e-12:
        return 0
    slope = np.clip(log_level @ log_noise / sum_of_squares, -0.5, 1.5)
    variance = LOG_NOISE_VARIANCE
    if slope > 0.5:  # Only evidence for a slope of 1 can have other causes.
        variance += slack**2 * len(log_level)
    log_odds = (slope - 0.5) * sum_of_squares / variance
    return float(np.clip(log_odds, -MOST_SLOPE_LOG_ODDS, MOST_SLOPE_LOG_ODDS))
