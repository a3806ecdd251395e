"""The range of periods to search."""

from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H

# The ceiling bounds the time that a long series takes.
FEWEST_PERIODS, MOST_PERIODS = 4, 200


class PeriodRange(NamedTuple):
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


CIRCADIAN = PeriodRange()
