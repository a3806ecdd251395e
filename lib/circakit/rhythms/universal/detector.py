"""The shipped detector: the MLP's score and estimates, and the Bayes factor's p-value."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from circakit.files import PathLike
from circakit.progress import steps
from circakit.rhythms.fits import Fits, Periods
from circakit.rhythms.universal.borrowing import log_prior_weights
from circakit.rhythms.universal.design import Design
from circakit.rhythms.universal.features import describe, input_names
from circakit.rhythms.universal.p_values import p_values
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.mlp import MLP
from circakit.weights.files import SHIPPED, load_model, save_model

# A 90% interval for a peak that could be anywhere reaches this far each way, in cycles.
WIDEST_MARGIN = 0.45
# The MLP gives the log ratio of amplitudes times this. No correction goes past a factor of e.
AMPLITUDE_GAIN = 4


@dataclass(frozen=True)
class UniversalDetector:
    """The MLP gives log odds, then corrections to period, peak, amplitude and margin."""

    mlp: MLP

    def __call__(self, values: Array, times: Array, periods: Periods) -> Fits:
        design = Design(times, periods)
        blocks = steps(row_blocks(len(values), design.cells_per_row), "Fitting rows")
        columns = np.hstack([self._on_block(values[rows], design) for rows in blocks])
        odds, log_bayes_factor, centrality, period, peak, amplitude, margin = columns
        return Fits(
            score=odds + log_prior_weights(odds, np.nanstd(values, axis=1), peak, centrality),
            p_value=p_values(log_bayes_factor, ~np.isnan(values), design),
            period=np.clip(periods.middle * period, *periods),
            peak=design.middle_h + periods.middle * peak,
            amplitude=amplitude,
            peak_margin=periods.middle * np.minimum(margin, WIDEST_MARGIN),
        )

    def _on_block(self, values: Array, design: Design) -> list[Array]:
        described = describe(values, design)
        first = described.estimates
        odds, period, peak, amplitude, margin = self.mlp(described.inputs).T
        return [
            odds,
            described.log_bayes_factor,
            described.centrality,
            first.period + period * first.period_sd,
            first.peak + peak * first.peak_sd,
            first.amplitude * np.exp(np.clip(amplitude / AMPLITUDE_GAIN, -1, 1)),
            first.peak_sd * np.exp(margin),
        ]

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        save_model(path, self.mlp.to_arrays("detector"), input_names(), made_by)

    @classmethod
    def load(cls, path: PathLike = SHIPPED / "detector.npz") -> Self:
        return cls(MLP.from_arrays(load_model(path, input_names()), "detector"))
