"""A sampling design in the estimator's own unit of time: cycles of the middle period."""

from functools import cached_property

import numpy as np

from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.cosine import cosine_design

# More would follow sharper peaks, but each adds two regressors to every model of the bank.
BANK_HARMONICS = 3
# Grid points for each cycle by which the ends of the range drift apart over the span.
BANK_FREQUENCY_DENSITY = 20
# The floor keeps the posterior of the period smooth; the ceiling bounds the time of a long series.
FEWEST_BANK_FREQUENCIES, MOST_BANK_FREQUENCIES = 11, 401
# Entrained rhythms lie within about 0.4 h of 24 h.
ENTRAINED_FREQUENCY_SD = 0.4 / 24


class SamplingDesign:
    """The samples' times and a grid of frequencies, with all that depends on these alone.

    Times are in cycles from the middle of the span, and the middle period has a frequency of 1.
    """

    def __init__(self, times: Array, periods: PeriodRange) -> None:
        self.periods = periods
        self.middle_h = (times[0] + times[-1]) / 2
        self.can_tell_drift = periods.can_tell_drift(times)
        self.sample_cycles = (times - self.middle_h) / periods.middle
        # The distinct times, the first sample at each, and each sample's index among them.
        self.cycles, self.first_samples, self.time_index = np.unique(
            self.sample_cycles, return_index=True, return_inverse=True
        )
        lowest = periods.middle / periods.longest
        highest = periods.middle / periods.shortest
        wanted = BANK_FREQUENCY_DENSITY * np.ptp(self.cycles) * (highest - lowest)
        n_frequencies = int(np.clip(wanted, FEWEST_BANK_FREQUENCIES, MOST_BANK_FREQUENCIES))
        self.frequencies = np.linspace(lowest, highest, n_frequencies)
        # For sizing blocks of rows. Each block multiplies the regressors afresh, so a long series
        # must not have too few rows in one.
        self.cells_per_row = min(100 * n_frequencies + 10 * len(times), 30_000)

    def sum_replicates(self, values: Array) -> Array:
        """Sum `values` (rows, samples) at each distinct time: (rows, times)."""
        if len(self.cycles) == len(self.sample_cycles):
            return values
        return np.add.reduceat(values, self.first_samples, axis=1)

    def regressors(self, frequencies: Array) -> Array:
        """Build a level, a line, and the cosines and sines: (frequencies, terms, times)."""
        return cosine_design(
            self.cycles, 1 / frequencies, BANK_HARMONICS, intercept=True, drift=True
        )

    @cached_property
    def grid_regressors(self) -> Array:
        """The regressors of the whole grid, in single precision: (terms, frequencies, times)."""
        blocks = row_blocks(len(self.frequencies), len(self.cycles), cells=50_000)
        parts = [self.regressors(self.frequencies[block]).astype(np.float32) for block in blocks]
        return np.ascontiguousarray(np.concatenate(parts).transpose(1, 0, 2))

    @cached_property
    def flat_prior(self) -> Array:
        """A prior on the grid under which every period in the range is equally likely."""
        weights = self.frequencies**-2.0  # The grid is even in frequency, and not in period.
        weights[[0, -1]] /= 2
        return weights / weights.sum()

    @cached_property
    def central_prior(self) -> Array:
        """A narrow normal prior on the grid, about the middle period, for entrained rhythms."""
        sd = max(ENTRAINED_FREQUENCY_SD, (self.frequencies[1] - self.frequencies[0]) / 2)
        weights = np.exp(-(((self.frequencies - 1) / sd) ** 2) / 2)
        return weights / weights.sum()

    @cached_property
    def prior(self) -> Array:
        """An even mixture of the flat and the central prior."""
        return (self.flat_prior + self.central_prior) / 2
