"""How much of each sample was loaded or sequenced, judged by the table's steadiest rows."""

from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array

FEWEST_ROWS = 10
# Under this many counts the median of ratios moves in jumps, and zeros would bias it.
SHALLOW = 20
# The standard error of a normal median over that of the mean.
MEDIAN_INEFFICIENCY = 1.25
NORMAL_DECILE_RANGE = 2.563
# Even loading gives factors that spread by about one standard error, and stray by three at most.
DETECTABLE_ERRORS = 1.6


class SizeFactors(NamedTuple):
    logs: Array  # log2, for each sample, about their mean.
    error: float  # Of each.
    noise: float  # A typical row's standard deviation, on the same scale.
    rows: int  # Those that could be used.
    spread: float  # Of their log2 levels: a standard deviation that no one row can move.
    shallow: bool

    @property
    def detectable(self) -> bool:
        """In all the samples or in one. Otherwise, dividing by it would only add noise."""
        size = max(np.std(self.logs), np.abs(self.logs).max() / 3)
        return bool(size > DETECTABLE_ERRORS * self.error)


def estimate_size_factors(amounts: Array, count: float = 0) -> SizeFactors | None:
    """DESeq's median of ratios, or None if too few rows are measured.

    `amounts` are unlogged, and `count` is the value of one count, if they are counts.
    """
    measured = (~np.isnan(amounts)).sum(axis=1)
    varied = np.fmax.reduce(amounts, axis=1) > np.fmin.reduce(amounts, axis=1)
    usable = varied & (2 * measured >= amounts.shape[1])
    seen = (amounts > 0).sum(axis=1) / np.maximum(measured, 1)
    rows = amounts[usable & (seen >= 0.9)]
    shallow = count > 0 and (
        len(rows) < FEWEST_ROWS or bool(np.median(np.nanmean(rows, axis=1)) < SHALLOW * count)
    )
    rows = amounts[usable & (seen >= 0.5)] if shallow else rows
    if len(rows) < FEWEST_ROWS:
        return None
    floor = count / 2 or np.where(rows > 0, rows, np.inf).min(axis=1, keepdims=True) / 2
    logs = np.log2(np.maximum(rows, floor))
    level = np.nanmean(logs, axis=1)
    rows, logs = np.maximum(rows, 0), logs - level[:, None]
    ratios = rows / np.nanmean(rows, axis=1, keepdims=True) if shallow else logs

    # Many rhythms of one phase drag the median along, so the steadier half is asked again. But
    # if every row has a rhythm, that half is just one phase, and leaves the others noisier.
    first = factor = _centre(ratios, shallow)
    noise = at_first = np.nanstd(logs - first, axis=1)
    for _ in range(2):
        factor = _centre(ratios[noise <= np.median(noise)], shallow)
        noise = np.nanstd(logs - factor, axis=1)
    if np.log((noise + 1e-9) / (at_first + 1e-9)).sum() > 0:
        factor, noise = first, at_first
    # The noisier rows set the error, since in a small table their rhythms are what moves a median.
    error = MEDIAN_INEFFICIENCY * np.quantile(noise, 0.8) / np.sqrt(len(noise) / 2)
    spread = np.ptp(np.quantile(level, [0.1, 0.9])) / NORMAL_DECILE_RANGE
    return SizeFactors(factor - factor.mean(), error, np.median(noise), len(level), spread, shallow)


def _centre(ratios: Array, shallow: bool) -> Array:
    """Each sample's log2 factor. One without values has a factor of 1."""
    ratios = np.where(np.isnan(ratios).all(axis=0), float(shallow), ratios)
    if shallow:
        return np.log2(np.maximum(np.nanmean(ratios, axis=0), 1e-3))
    return (np.nanmedian if np.isnan(ratios).any() else np.median)(ratios, axis=0)
