"""Array types, row-wise statistics, and records of arrays."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from circakit.files import PathLike

Array = NDArray[Any]


def row_means(values: Array) -> Array:
    """A column of means. Every row must hold at least one value."""
    return np.nanmean(values, axis=1, keepdims=True)


def z_scores(values: Array) -> Array:
    """Each row with mean 0 and standard deviation 1; a constant row becomes zeros."""
    centred = values - values.mean(axis=1, keepdims=True)
    spread = centred.std(axis=1, keepdims=True)
    return centred / np.where(spread > 0, spread, 1)


def row_blocks(rows: int, cells_per_row: int, cells: int = 2_000_000) -> Iterator[slice]:
    """Slices of rows, sized so that the work on one stays within a few tens of megabytes."""
    size = max(1, cells // cells_per_row)
    for start in range(0, rows, size):
        yield slice(start, min(start + size, rows))


class Stored:
    """A dataclass of arrays that one step of the workflow hands to the next."""

    def save(self, path: PathLike) -> None:
        np.savez(path, **vars(self))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        with np.load(path) as file:
            return cls(**file)
