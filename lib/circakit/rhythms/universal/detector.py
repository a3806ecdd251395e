"""The trained network: odds of a rhythm, and its period, peak and amplitude, on any design."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from circakit.files import PathLike
from circakit.progress import steps
from circakit.rhythms.beyond import beyond_range
from circakit.rhythms.fits import CIRCADIAN, Fits, Periods
from circakit.rhythms.model import (
    NOTHING,
    Known,
    learn_noise,
    plain_model,
    without_outliers,
)
from circakit.rhythms.ranking import scores
from circakit.rhythms.significance import significance
from circakit.rhythms.universal.design import Design
from circakit.rhythms.universal.features import describe, input_names
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.circular import DAY_H
from circakit.stats.mlp import MLP
from circakit.weights.files import SHIPPED, load_model, save_model

# A 90% interval for a peak that could be anywhere reaches this far each way, in cycles.
WIDEST_MARGIN = 0.45
# The MLP gives the log ratio of amplitudes times this. No correction goes past a factor of e.
AMPLITUDE_GAIN = 4
# The middle of a longer series gives its estimates: the bank's grid of periods resolves no more.
MOST_CYCLES = 60
# Another period must lead a circadian one by these log odds to be believed.
CIRCADIAN_BENEFIT = 1.0


@dataclass(frozen=True)
class UniversalDetector:
    """The MLP gives log odds, then corrections to period, peak, amplitude and margin."""

    mlp: MLP

    def __call__(
        self, values: Array, times: Array, periods: Periods, known: Known = NOTHING
    ) -> Fits:
        """`values` are already `adjusted` for any covariates, of which the network knows none."""
        level = np.nanmean(values, axis=1)
        model = plain_model(without_outliers(values, times, periods, known), known)
        learnt = learn_noise(model, level, times, periods, known.subjects)
        test = significance(learnt, times, periods)
        beyond = beyond_range(model, times, periods, test.p_value)
        test = test._replace(p_value=beyond.p_value)
        odds, period, peak, amplitude, margin = self.estimates(values, times, periods)
        # The network does not know that the covariates took degrees of freedom.
        df = (model.weights > 0).sum(axis=1) - 2
        margin *= np.sqrt(df / np.maximum(df + 1 - len(model.fixed), 1))
        noted = ~np.isnan(beyond.period)
        return Fits(
            score=scores(
                test, np.where(noted, np.minimum(odds, 0), odds), level, np.nanstd(values, axis=1)
            ),
            p_value=test.p_value,
            period=np.where(noted, beyond.period, period),
            peak=np.where(noted, beyond.peak, peak),
            amplitude=np.where(noted, beyond.amplitude, amplitude),
            peak_margin=np.minimum(np.where(noted, np.inf, margin), WIDEST_MARGIN * periods.cycle),
        )

    def estimates(self, values: Array, times: Array, periods: Periods) -> Array:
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
        return own

    def _outputs(self, values: Array, times: Array, periods: Periods) -> Array:
        """Rows of log odds, period, peak, amplitude and the peak's margin."""
        design, parts = Design(times, periods), []
        for rows in steps(row_blocks(len(values), design.cells_per_row), "Fitting rows"):
            described = describe(values[rows], design)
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

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        save_model(path, self.mlp.to_arrays("detector"), input_names(), made_by)

    @classmethod
    def load(cls, path: PathLike = SHIPPED / "detector.npz") -> Self:
        return cls(MLP.from_arrays(load_model(path, input_names()), "detector"))
