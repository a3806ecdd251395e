"""What every detector takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from circakit.progress import track
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_blocks


@dataclass(frozen=True)
class Fits:
    """One entry for each series. `peak` is the time of any one peak, on the input's time axis.

    `peak_margin` is half the width of its 90% interval, from a detector that has one of its own.
    """

    score: Array
    p_value: Array
    period: Array
    peak: Array
    amplitude: Array
    peak_margin: Array | None = None

    def columns(self) -> list[Array]:
        return [column for column in vars(self).values() if column is not None]


# Takes series in rows (NaN where missing), each column's time in rising order, and the periods.
# Every row varies, and has values at four times or more.
Detector = Callable[[Array, Array, PeriodRange], Fits]


def in_blocks(fit: Callable[[Array], Fits], values: Array, cells_per_row: int) -> Fits:
    """Fit a block of rows at a time, so that memory does not grow with the table."""
    blocks = track(row_blocks(len(values), cells_per_row), "Fitting rows")
    return Fits(*np.hstack([fit(values[rows]).columns() for rows in blocks]))


def neg_log10(p_values: Array) -> Array:
    """-log10 p, finite even where p underflows."""
    return -np.log10(np.maximum(p_values, np.finfo(float).tiny))
