"""The trained network: odds of a rhythm, and its period, peak and amplitude, on any design."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from circakit.parallel import map_blocks
from circakit.rhythms.detect.estimator.design import SamplingDesign
from circakit.rhythms.detect.estimator.features import describe_series
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.circular import DAY_H
from circakit.stats.mlp import MLP

# The MLP gives the log ratio of amplitudes times this. No correction goes past a factor of e.
AMPLITUDE_GAIN = 4
# The middle of a longer series gives its estimates: the bank's grid of periods resolves no more.
MOST_CYCLES_TO_ESTIMATE = 60
# Another period must lead a circadian one by these log odds to be believed.
CIRCADIAN_LOG_ODDS_BONUS = 1.0
# A block is worked through in many short steps. In smaller ones, threads mostly wait for the lock.
CELLS_PER_ESTIMATE = 6_000_000


class RhythmEstimate(NamedTuple):
    """What the network says of each row. Each is of shape (rows,), and times are in hours."""

    log_odds: Array  # Of a rhythm.
    period: Array
    peak: Array
    amplitude: Array
    peak_margin: Array  # Half the width of the peak's 90% interval.


@dataclass(frozen=True)
class RhythmEstimator:
    """A trained MLP that gives each row's log odds of a rhythm, and corrects its estimates."""

    mlp: MLP

    def estimate(self, values: Array, times: Array, periods: PeriodRange) -> RhythmEstimate:
        """Estimate the rhythm of each row of `values` (rows, samples), with a period in range."""
        values, times = _middle_of_long_series(values, times, periods)
        estimate = self._estimate_in_range(values, times, periods)
        # A wide or lopsided range would pull a circadian period away, and the peak with it.
        wide_or_lopsided = periods.middle != DAY_H or periods.shortest < CIRCADIAN.shortest
        if periods.cycle == DAY_H and wide_or_lopsided:
            circadian = self._estimate_in_range(values, times, CIRCADIAN)
            estimate = _prefer_circadian(estimate, circadian)
        period = np.clip(estimate.period, periods.shortest, periods.longest)
        return estimate._replace(period=period)

    def _estimate_in_range(
        self, values: Array, times: Array, periods: PeriodRange
    ) -> RhythmEstimate:
        """Run the MLP, apply its corrections to the initial estimates, and convert to hours."""
        design = SamplingDesign(times, periods)

        def estimate_block(block: slice) -> RhythmEstimate:
            description = describe_series(values[block], design)
            initial = description.estimates
            outputs = self.mlp(description.inputs)
            log_odds, period_shift, peak_shift, amplitude_output, log_margin = outputs.T
            period = initial.period + period_shift * initial.period_sd
            peak = initial.peak + peak_shift * initial.peak_sd
            amplitude_ratio = np.exp(np.clip(amplitude_output / AMPLITUDE_GAIN, -1, 1))
            return RhythmEstimate(
                log_odds=log_odds,
                period=periods.middle * period,
                peak=design.middle_h + periods.middle * peak,
                amplitude=initial.amplitude * amplitude_ratio,
                peak_margin=periods.middle * initial.peak_sd * np.exp(log_margin),
            )

        blocks = row_blocks(len(values), design.cells_per_row, CELLS_PER_ESTIMATE)
        return RhythmEstimate(*np.hstack(map_blocks(estimate_block, blocks, "Fitting rows")))


def _middle_of_long_series(
    values: Array, times: Array, periods: PeriodRange
) -> tuple[Array, Array]:
    """Keep only the middle cycles of a very long series, if every row has enough values there."""
    from_middle = np.abs(times - (times[0] + times[-1]) / 2)
    central = from_middle <= MOST_CYCLES_TO_ESTIMATE * periods.cycle / 2
    if central.all() or (~np.isnan(values[:, central])).sum(axis=1).min() < MOST_CYCLES_TO_ESTIMATE:
        return values, times
    return values[:, central], times[central]


def _prefer_circadian(estimate: RhythmEstimate, circadian: RhythmEstimate) -> RhythmEstimate:
    """Take each row's `circadian` estimate, unless `estimate` clearly shows another period."""
    in_range = (estimate.period >= CIRCADIAN.shortest) & (estimate.period <= CIRCADIAN.longest)
    nearly_as_likely = circadian.log_odds > estimate.log_odds - CIRCADIAN_LOG_ODDS_BONUS
    return RhythmEstimate(*np.where(in_range | nearly_as_likely, circadian, estimate))
