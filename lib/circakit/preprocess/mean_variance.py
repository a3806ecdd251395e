"""Tell unlogged values from logs by how their noise grows with their level.

The noise of unlogged values is in proportion to them, so log noise against log level has a slope
of 1. The noise of logs does not depend on them, so the slope is 0.
"""

import math

import numpy as np
import pandas as pd

from circakit.stats.arrays import Array

# A larger table is thinned to this many rows, which are enough to settle its scale.
ROWS_TO_JUDGE_SCALE = 1000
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
    order = np.lexsort([times, conditions])
    values = values[:: math.ceil(len(values) / ROWS_TO_JUDGE_SCALE)]
    values = np.where(values > 0, values, np.nan)[:, order]
    times, conditions = times[order], conditions[order]

    # Each pair of samples gives a noise (their difference) and a level (their mean).
    pairs = _pairs_that_show_noise(times, conditions)
    differences = np.abs(np.diff(values))[:, pairs]
    pair_means = (values[:, 1:] + values[:, :-1])[:, pairs] / 2
    differ = differences > 0
    usable = differ.sum(axis=1) >= 2
    if not usable.any():
        return -np.inf
    log_noise = np.log(np.where(differ, differences, np.nan)[usable])
    log_level = np.log(np.where(differ, pair_means, np.nan)[usable])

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


def _pairs_that_show_noise(times: Array, conditions: Array) -> Array:
    """Mark which pairs of successive samples to compare, as a mask of shape (samples - 1,).

    Replicates show the noise alone. If there are few, neighbours in time have to do.
    """
    neighbours = conditions[1:] == conditions[:-1]
    replicates = neighbours & (times[1:] == times[:-1])
    return replicates if 3 * replicates.sum() >= neighbours.sum() else neighbours


def _prior_log_odds(values: Array, conditions: Array) -> float:
    """Return the log odds of unlogged values, from how much the rows vary for their level."""
    # Within conditions, since a shift of level between them is as usual in logs.
    by_condition = pd.DataFrame(values.T).groupby(conditions)
    medians = by_condition.median().to_numpy()
    ranges = (by_condition.quantile(0.8) - by_condition.quantile(0.2)).to_numpy()
    cv = np.nanmedian(ranges / medians) / NORMAL_QUINTILE_RANGE
    if len(values) > 2 and np.nanmedian(np.abs(np.log(medians))) < 0.1:
        return HIGHEST_PRIOR_LOG_ODDS  # Rows that all lie about 1 are ratios.
    log_odds = 3 * np.log2(max(cv, 1e-9) / NEUTRAL_CV)
    return np.clip(log_odds, LOWEST_PRIOR_LOG_ODDS, HIGHEST_PRIOR_LOG_ODDS)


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
