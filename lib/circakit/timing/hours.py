"""The hours of the day within which a cohort's samples were taken: `--hours FROM TO`."""

from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_difference, circular_distance

# A person's clock may be earlier or later than the one on the wall, so the edges are soft.
EDGE_SD_H = 1.0


class SamplingHours(NamedTuple):
    """A stretch of the day, which may run through midnight."""

    start: float
    length: float

    def log_prior(self, hours: Array) -> Array:
        """Give the log prior of each of `hours`, up to a constant: flat inside, normal outside."""
        half = self.length / 2
        beyond = np.maximum(circular_distance(hours, self.start + half) - half, 0)
        return -((beyond / EDGE_SD_H) ** 2) / 2

    def unwrap(self, hours: Array) -> Array:
        """Give times of day within 12 h of this stretch's middle, so that midnight splits none."""
        middle = self.start + self.length / 2
        return middle + circular_difference(hours, middle)


ALL_DAY = SamplingHours(0, DAY_H)
