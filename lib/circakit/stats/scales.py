"""Putting a table on the scale that it should be analysed on."""

from typing import NamedTuple

import numpy as np

from circakit.errors import InputError
from circakit.stats.arrays import Array

SCALES = ("auto", "as-is", "log2", "counts")
# No log-scale measurement gets this large.
HIGHEST_LOG = 40
FEWEST_FOR_LIBRARY_SIZE, FEWEST_TO_NORMALISE = 100, 10
LOWEST_MEAN_COUNT = 5
_UNLOGGED = "taken as unlogged, not normalised between samples, and analysed as"


class Scaled(NamedTuple):
    values: Array
    expressed: Array
    account: str
    scale: str


def recognise(values: Array) -> str:
    """`counts`, `log2` for unlogged intensities, or `as-is`."""
    present = values[~np.isnan(values)]
    if not present.size:
        return "as-is"
    high = np.quantile(present, 0.99)
    # Background subtraction leaves small negative intensities; centred data has large ones.
    if high <= HIGHEST_LOG or present.min() < -0.05 * high:
        return "as-is"
    # Estimated counts are fractional only for genes that share reads.
    whole = (present[present != 0] % 1 == 0).mean() > 0.5 and present.min() >= 0
    return "counts" if whole and _library_rows(values).sum() >= FEWEST_FOR_LIBRARY_SIZE else "log2"


def rescale(values: Array, scale: str) -> Scaled:
    everything = np.ones(len(values), dtype=bool)
    if scale == "as-is":
        return Scaled(values, everything, "analysed as they are", scale)
    if scale == "log2":
        if not (values <= 0).any():
            return Scaled(np.log2(values), everything, f"{_UNLOGGED} log2(x)", scale)
        account = f"{_UNLOGGED} log2(x + 1), with negatives as 0"
        return Scaled(np.log2(np.maximum(values, 0) + 1), everything, account, scale)
    if (values < 0).any():
        raise InputError("counts cannot be negative. Choose another scale.")
    factors = _size_factors(values)
    counts = values / factors
    expressed = np.nansum(counts, axis=1) >= LOWEST_MEAN_COUNT * (~np.isnan(counts)).sum(axis=1)
    account = (
        f"taken as counts, divided by library sizes of {factors.min():.2g} to {factors.max():.2g}, "
        "and analysed as log2(x + 1). If they are not sequencing counts, use --scale log2"
    )
    return Scaled(np.log2(counts + 1), expressed, account, scale)


def _library_rows(counts: Array) -> Array:
    """Rows measured in at least half of the samples, and seen in nine tenths of those."""
    measured = (~np.isnan(counts)).sum(axis=1)
    return (2 * measured >= counts.shape[1]) & ((counts > 0).sum(axis=1) >= 0.9 * measured)


def _size_factors(counts: Array) -> Array:
    """DESeq's median of ratios, which a few abundant rhythmic genes cannot move."""
    rows = counts[_library_rows(counts)]
    if len(rows) < FEWEST_TO_NORMALISE:
        raise InputError("too few rows are counted in most samples to give library sizes.")
    logs = np.log(np.maximum(rows, 0.5))
    ratios = logs - np.nanmean(logs, axis=1, keepdims=True)
    ratios[:, np.isnan(ratios).all(axis=0)] = 0
    return np.exp(np.nanmedian(ratios, axis=0))
