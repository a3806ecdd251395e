"""Estimate size factors: how much of each sample was measured, relative to the others."""

from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array

FEWEST_ROWS_FOR_SIZE_FACTORS = 10
# If the typical row has a lower mean count, the median of ratios moves in jumps, and zeros bias it.
LOW_MEAN_COUNT = 20
# The standard error of the median of a normal sample, over that of its mean.
MEDIAN_INEFFICIENCY = 1.25
# From the 10th to the 90th percentile of a normal distribution, in standard deviations.
NORMAL_DECILE_RANGE = 2.563
# Size factors are detectable if they spread by this many standard errors. Samples of equal size
# give estimates that spread by about one, and stray by three at most.
DETECTABLE_ERRORS = 1.6


class SizeFactors(NamedTuple):
    """Estimated size factors, with what is needed to decide whether to use them."""

    log2_factors: Array  # (samples,) Their mean is 0.
    standard_error: float  # Of each log2 factor.
    noise_sd: float  # Of a typical row's log2 values, once normalised.
    n_rows: int  # The rows that could be used.
    level_spread: float  # A robust standard deviation of those rows' mean log2 levels.
    low_counts: bool  # If so, the factors are means of ratios, and not medians.

    @property
    def detectable(self) -> bool:
        """Whether the factors differ by more than chance, across the samples or in any one."""
        spread = max(np.std(self.log2_factors), np.abs(self.log2_factors).max() / 3)
        return bool(spread > DETECTABLE_ERRORS * self.standard_error)


def estimate_size_factors(amounts: Array, one_count: float = 0) -> SizeFactors | None:
    """Estimate size factors by the median of ratios (Anders and Huber 2010), from steady rows.

    `amounts` (rows, samples) are unlogged. `one_count` is the value of one count, or 0 if they are
    not counts. Returns None if too few rows are measured in most samples.
    """
    amounts, low_counts = _usable_rows(amounts, one_count)
    if len(amounts) < FEWEST_ROWS_FOR_SIZE_FACTORS:
        return None

    # A zero has no log, so it counts as half a count, or as half its row's lowest value.
    if one_count:
        floor = one_count / 2
    else:
        floor = np.where(amounts > 0, amounts, np.inf).min(axis=1, keepdims=True) / 2
    logs = np.log2(np.maximum(amounts, floor))
    levels = np.nanmean(logs, axis=1)
    log_ratios = logs - levels[:, None]
    if low_counts:
        counts = np.maximum(amounts, 0)
        ratios = counts / np.nanmean(counts, axis=1, keepdims=True)
    else:
        ratios = log_ratios
    log2_factors, row_sds = _factors_from_steady_rows(ratios, log_ratios, low_counts)

    # The noisier rows set the error, since in a small table their rhythms are what moves a median.
    standard_error = MEDIAN_INEFFICIENCY * np.quantile(row_sds, 0.8) / np.sqrt(len(row_sds) / 2)
    return SizeFactors(
        log2_factors=log2_factors - log2_factors.mean(),
        standard_error=standard_error,
        noise_sd=np.median(row_sds),
        n_rows=len(levels),
        level_spread=np.ptp(np.quantile(levels, [0.1, 0.9])) / NORMAL_DECILE_RANGE,
        low_counts=low_counts,
    )


def _usable_rows(amounts: Array, one_count: float) -> tuple[Array, bool]:
    """Select the rows that vary and are seldom zero, and tell whether they are low counts."""
    n_measured = (~np.isnan(amounts)).sum(axis=1)
    varies = np.fmax.reduce(amounts, axis=1) > np.fmin.reduce(amounts, axis=1)
    usable = varies & (2 * n_measured >= amounts.shape[1])
    positive_share = (amounts > 0).sum(axis=1) / np.maximum(n_measured, 1)

    seldom_zero = amounts[usable & (positive_share >= 0.9)]
    if one_count > 0 and (
        len(seldom_zero) < FEWEST_ROWS_FOR_SIZE_FACTORS
        or np.median(np.nanmean(seldom_zero, axis=1)) < LOW_MEAN_COUNT * one_count
    ):
        return amounts[usable & (positive_share >= 0.5)], True
    return seldom_zero, False


def _factors_from_steady_rows(
    ratios: Array, log_ratios: Array, low_counts: bool
) -> tuple[Array, Array]:
    """Return the log2 factors (samples,), and each row's standard deviation about them (rows,).

    Many rhythms of one phase would drag the factors along, so they are estimated again, twice,
    from the steadier half of the rows.
    """
    first_factors = _average_ratios(ratios, low_counts)
    first_sds = np.nanstd(log_ratios - first_factors, axis=1)
    factors, row_sds = first_factors, first_sds
    for _ in range(2):
        factors = _average_ratios(ratios[row_sds <= np.median(row_sds)], low_counts)
        row_sds = np.nanstd(log_ratios - factors, axis=1)
    # If every row has a rhythm, the steadier half is just one phase, and leaves the rest noisier.
    if np.log((row_sds + 1e-9) / (first_sds + 1e-9)).sum() > 0:
        return first_factors, first_sds
    return factors, row_sds


def _average_ratios(ratios: Array, low_counts: bool) -> Array:
    """Average `ratios` (rows, samples) into each sample's log2 factor, which is 0 if it is empty.

    For low counts they are plain ratios, and the mean is taken. Otherwise they are log2 ratios,
    and the median is taken.
    """
    empty = np.isnan(ratios).all(axis=0)
    if low_counts:
        means = np.nanmean(np.where(empty, 1.0, ratios), axis=0)
        return np.log2(np.maximum(means, 1e-3))
    ratios = np.where(empty, 0.0, ratios)
    if np.isnan(ratios).any():
        return np.nanmedian(ratios, axis=0)
    return np.median(ratios, axis=0)  # The same, but faster.
