"""What every detector takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from circakit.progress import steps
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.circular import DAY_H

# The ceiling bounds the time that a long series takes.
FEWEST_PERIODS, MOST_PERIODS = 4, 200


class Periods(NamedTuple):
    """The range of periods searched, in hours."""

    shortest: float = 20.0
    longest: float = 28.0

    @property
    def middle(self) -> float:
        return (self.shortest + self.longest) / 2

    @property
    def cycle(self) -> float:
        """The period that a rhythm is expected to keep, and that peaks are given modulo."""
        return DAY_H if self.shortest <= DAY_H <= self.longest else self.middle

    def grid(self, times: Array, density: float) -> Array:
        """Periods even in frequency: `density` for each cycle that the range's ends drift apart."""
        low, high = 1 / self.longest, 1 / self.shortest
        count = int(np.clip(density * np.ptp(times) * (high - low), FEWEST_PERIODS, MOST_PERIODS))
        return 1 / (low + (high - low) * (np.arange(count) + 0.5) / count)

    def repeats(self, times: Array) -> bool:
        """Whether enough of a second cycle is seen to tell a rhythm from a curve or a step."""
        return bool(np.ptp(times) >= 1.5 * self.cycle - 1e-9)

    def can_tell_drift(self, times: Array) -> bool:
        """Within less than one cycle, a rhythm that peaks at either end looks like a drift."""
        return bool(np.ptp(times) >= self.cycle - 1e-9)


CIRCADIAN = Periods()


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
Detector = Callable[[Array, Array, Periods], Fits]


def in_blocks(fit: Callable[[Array], Fits], values: Array, cells_per_row: int) -> Fits:
    """Fit a block of rows at a time, so that memory does not grow with the table."""
    blocks = steps(row_blocks(len(values), cells_per_row), "Fitting rows")
    return Fits(*np.hstack([fit(values[rows]).columns() for rows in blocks]))


def neg_log10(p_values: Array) -> Array:
    """-log10 p, finite even where p underflows."""
    return -np.log10(np.maximum(p_values, np.finfo(float).tiny))
