"""The array type, row-wise statistics, and blocks of rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Work on this many numbers at once stays within a few tens of megabytes.
CELLS_PER_BLOCK = 2_000_000


def row_means(values: Array) -> Array:
    """Return each row's mean as a column, (rows, 1), ignoring NaN. No row may be all NaN."""
    return np.nanmean(values, axis=1, keepdims=True)


def z_scores(values: Array) -> Array:
    """Standardise each row to mean 0 and standard deviation 1. A constant row becomes zeros.

    scipy.stats.zscore gives NaN for such a row, and importing scipy.stats takes 0.3 s.
    """
    centred = values - values.mean(axis=1, keepdims=True)
    sd = centred.std(axis=1, keepdims=True)
    return centred / np.where(sd > 0, sd, 1)


def row_blocks(rows: int, cells_per_row: int, cells: int = CELLS_PER_BLOCK) -> Iterator[slice]:
    """Yield slices that cover `rows` rows, so that the work on one needs about `cells` numbers."""
    block_size = max(1, cells // cells_per_row)
    for start in range(0, rows, block_size):
        yield slice(start, min(start + block_size, rows))
