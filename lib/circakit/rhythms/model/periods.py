"""The range of periods to search, and what a study's span can show of them."""

from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H

# The size of a grid of periods. The ceiling bounds the time that a long series takes.
FEWEST_PERIODS, MOST_PERIODS = 4, 200


class PeriodRange(NamedTuple):
    """The shortest and the longest period searched, in hours."""

    shortest: float = 20.0
    longest: float = 28.0

    @property
    def middle(self) -> float:
        """The midpoint of the range."""
        return (self.shortest + self.longest) / 2

    @property
    def cycle(self) -> float:
        """The period that a rhythm is expected to keep: 24 h if in range, or else the middle."""
        return DAY_H if self.shortest <= DAY_H <= self.longest else self.middle

    def grid(self, times: Array, density: float) -> Array:
        """Lay out periods across the range, evenly in frequency.

        Two frequencies can be told apart if they differ by 1 / span. The grid has `density` points
        in each such step, so a longer study gets a finer one.
        """
        low, high = 1 / self.longest, 1 / self.shortest
        count = int(np.clip(density * np.ptp(times) * (high - low), FEWEST_PERIODS, MOST_PERIODS))
        return 1 / (low + (high - low) * (np.arange(count) + 0.5) / count)

    def repeats(self, times: Array) -> bool:
        """Say whether the times span 1.5 cycles: enough to tell a rhythm from a curve or a step."""
        return bool(np.ptp(times) >= 1.5 * self.cycle - 1e-9)

    def can_tell_drift(self, times: Array) -> bool:
        """Say whether the times span a cycle. In less, a drift looks like part of a rhythm."""
        return bool(np.ptp(times) >= self.cycle - 1e-9)


CIRCADIAN = PeriodRange()
