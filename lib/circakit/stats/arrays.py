"""The array type, row-wise statistics, and blocks of rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def row_means(values: Array) -> Array:
    """A column of means. Every row must hold at least one value."""
    return np.nanmean(values, axis=1, keepdims=True)


def z_scores(values: Array) -> Array:
    """Each row with mean 0 and standard deviation 1; a constant row becomes zeros.

    scipy.stats.zscore gives NaN for such a row, and importing scipy.stats takes 0.3 s.
    """
    centred = values - values.mean(axis=1, keepdims=True)
    spread = centred.std(axis=1, keepdims=True)
    return centred / np.where(spread > 0, spread, 1)


def row_blocks(rows: int, cells_per_row: int, cells: int = 2_000_000) -> Iterator[slice]:
    """Slices of rows, sized so that the work on one stays within a few tens of megabytes."""
    size = max(1, cells // cells_per_row)
    for start in range(0, rows, size):
        yield slice(start, min(start + size, rows))
