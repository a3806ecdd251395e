"""What every detector takes and returns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from circakit.parallel import map_blocks
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_blocks


@dataclass(frozen=True)
class Fits:
    """A detector's results. Each array is (rows,), and times are in hours."""

    score: Array  # Higher for a likelier rhythm.
    p_value: Array
    period: Array
    peak: Array  # The time of any one peak, on the input's time axis.
    amplitude: Array
    peak_margin: Array | None = None  # Half the width of the peak's 90% interval, if there is one.

    def columns(self) -> list[Array]:
        """List the arrays that are present, in the order that the constructor takes them."""
        return [column for column in vars(self).values() if column is not None]


# A detector takes values (rows, samples) with NaN where one is missing, the samples' times in
# rising order, and the periods to search. Every row varies, and has values at four times or more.
Detector = Callable[[Array, Array, PeriodRange], Fits]


def fit_in_blocks(fit: Callable[[Array], Fits], values: Array, cells_per_row: int) -> Fits:
    """Apply `fit` to a block of rows at a time, so that memory does not grow with the table.

    `cells_per_row` is roughly how many numbers `fit` holds for each row.
    """
    blocks = row_blocks(len(values), cells_per_row)
    columns = map_blocks(lambda block: fit(values[block]).columns(), blocks, "Fitting rows")
    return Fits(*np.hstack(columns))


def neg_log10(p_values: Array) -> Array:
    """Return -log10 p, kept finite where p underflows to 0."""
    return -np.log10(np.maximum(p_values, np.finfo(float).tiny))
