"""BIO_CYCLE as published: a classifier and a period MLP for one sampling design."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from circakit.files import PathLike
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, z_scores
from circakit.stats.mlp import MLP
from circakit.stats.replicates import fill_gaps, replicate_means
from circakit.weights.files import load_model, save_model


def mlp_inputs(values: Array, times: Array) -> Array:
    """Replicates averaged, gaps interpolated, and each series z-scored."""
    return z_scores(fill_gaps(*replicate_means(values, times))).astype(np.float32)


@dataclass(frozen=True)
class BioCycle:
    """`times` are the distinct times of the design, counted from the first."""

    times: Array
    periods: PeriodRange
    classifier: MLP
    period_mlp: MLP

    def log_odds(self, inputs: Array) -> Array:
        """The logistic unit's input, which still ranks series where its output rounds to 1."""
        return self.classifier(inputs)[:, 0]

    def period(self, inputs: Array) -> Array:
        """The MLP's output runs from -1 to 1 over the period range."""
        return np.interp(self.period_mlp(inputs)[:, 0], (-1, 1), self.periods)

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        mlps = self.classifier.to_arrays("classifier") | self.period_mlp.to_arrays("period")
        inputs = [f"z_score_at_{time:g}_h" for time in self.times]
        save_model(path, {"times": self.times, "periods": self.periods, **mlps}, inputs, made_by)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        arrays = load_model(path)
        return cls(
            arrays["times"],
            PeriodRange(*arrays["periods"]),
            MLP.from_arrays(arrays, "classifier"),
            MLP.from_arrays(arrays, "period"),
        )
