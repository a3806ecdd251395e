"""The trained network: odds of a rhythm, and its period, peak and amplitude, on any design."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from circakit.progress import track
from circakit.rhythms.detect.estimator.design import SamplingDesign
from circakit.rhythms.detect.estimator.features import describe_series
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.circular import DAY_H
from circakit.stats.mlp import MLP

# The MLP gives the log ratio of amplitudes times this. No correction goes past a factor of e.
AMPLITUDE_GAIN = 4
# The middle of a longer series gives its estimates: the bank's grid of periods resolves no more.
MOST_CYCLES = 60
# Another period must lead a circadian one by these log odds to be believed.
CIRCADIAN_BENEFIT = 1.0


class Estimate(NamedTuple):
    """What the network says of each row. Each is of shape (rows,), and times are in hours."""

    log_odds: Array
    period: Array
    peak: Array
    amplitude: Array
    peak_margin: Array  # Half the width of the peak's 90% interval.


@dataclass(frozen=True)
class RhythmEstimator:
    """The MLP gives log odds, then corrections to period, peak, amplitude and margin."""

    mlp: MLP

    def estimate(self, values: Array, times: Array, periods: PeriodRange) -> Estimate:
        """A wide or lopsided range would pull a circadian period away, and the peak with it."""
        central = np.abs(times - (times[0] + times[-1]) / 2) <= MOST_CYCLES * periods.cycle / 2
        if not central.all() and (~np.isnan(values[:, central])).sum(axis=1).min() >= MOST_CYCLES:
            values, times = values[:, central], times[central]
        own = self._outputs(values, times, periods)
        if periods.cycle == DAY_H and (
            periods.middle != DAY_H or periods.shortest < CIRCADIAN.shortest
        ):
            usual = self._outputs(values, times, CIRCADIAN)
            circadian = (own[1] >= CIRCADIAN.shortest) & (own[1] <= CIRCADIAN.longest)
            own = np.where(circadian | (usual[0] > own[0] - CIRCADIAN_BENEFIT), usual, own)
        own[1] = np.clip(own[1], *periods)
        return Estimate(*own)

    def _outputs(self, values: Array, times: Array, periods: PeriodRange) -> Array:
        """Rows of log odds, period, peak, amplitude and the peak's margin."""
        design, parts = SamplingDesign(times, periods), []
        for rows in track(row_blocks(len(values), design.cells_per_row), "Fitting rows"):
            described = describe_series(values[rows], design)
            first = described.estimates
            odds, period, peak, amplitude, margin = self.mlp(described.inputs).T
            parts.append(
                [
                    odds,
                    periods.middle * (first.period + period * first.period_sd),
                    design.middle_h + periods.middle * (first.peak + peak * first.peak_sd),
                    first.amplitude * np.exp(np.clip(amplitude / AMPLITUDE_GAIN, -1, 1)),
                    periods.middle * first.peak_sd * np.exp(margin),
                ]
            )
        return np.hstack(parts)
