"""A sampling design in the detector's own units: cycles of the middle of the period range."""

from functools import cached_property

import numpy as np

from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.cosine import cosine_design

# More would follow sharper peaks, but each adds two regressors to every model of the bank.
HARMONICS = 3
# Grid points for each cycle by which the ends of the range drift apart over the span.
FREQUENCY_DENSITY = 20
# The floor keeps the posterior of the period smooth; the ceiling bounds the time of a long series.
FEWEST_FREQUENCIES, MOST_FREQUENCIES = 11, 401
# Entrained rhythms lie within about 0.4 h of 24 h.
CENTRAL_SD = 0.4 / 24


class SamplingDesign:
    def __init__(self, times: Array, periods: PeriodRange) -> None:
        self.periods = periods
        self.middle_h = (times[0] + times[-1]) / 2
        self.drifts = periods.can_tell_drift(times)
        self.sample_cycles = (times - self.middle_h) / periods.middle
        self.cycles, self.starts, self.slot = np.unique(
            self.sample_cycles, return_index=True, return_inverse=True
        )
        low, high = periods.middle / periods.longest, periods.middle / periods.shortest
        wanted = FREQUENCY_DENSITY * np.ptp(self.cycles) * (high - low)
        count = int(np.clip(wanted, FEWEST_FREQUENCIES, MOST_FREQUENCIES))
        self.frequencies = np.linspace(low, high, count)
        # For sizing blocks of rows so that their work stays in the processor's cache. Each block
        # multiplies the regressors afresh, so a long series must not have too few rows in one.
        self.cells_per_row = min(100 * count + 10 * len(times), 30_000)

    def by_time(self, values: Array) -> Array:
        """Sums over replicates."""
        if len(self.starts) == len(self.slot):
            return values
        return np.add.reduceat(values, self.starts, axis=1)

    def regressors(self, frequencies: Array) -> Array:
        """For each frequency: a constant, a line, and each harmonic's cosine and sine."""
        return cosine_design(self.cycles, 1 / frequencies, HARMONICS, intercept=True, drift=True)

    @cached_property
    def basis(self) -> Array:
        """Regressors by frequencies by times."""
        blocks = row_blocks(len(self.frequencies), len(self.cycles), cells=50_000)
        parts = [self.regressors(self.frequencies[each]).astype(np.float32) for each in blocks]
        return np.ascontiguousarray(np.concatenate(parts).transpose(1, 0, 2))

    @cached_property
    def flat_prior(self) -> Array:
        """Every period in the range is as likely as any other."""
        weights = self.frequencies**-2.0
        weights[[0, -1]] /= 2
        return weights / weights.sum()

    @cached_property
    def central_prior(self) -> Array:
        width = max(CENTRAL_SD, (self.frequencies[1] - self.frequencies[0]) / 2)
        weights = np.exp(-(((self.frequencies - 1) / width) ** 2) / 2)
        return weights / weights.sum()

    @cached_property
    def prior(self) -> Array:
        return (self.flat_prior + self.central_prior) / 2
