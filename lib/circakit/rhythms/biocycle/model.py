"""BIO_CYCLE as published: a classifier and a period MLP for one sampling design."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from circakit.files import PathLike
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, z_scores
from circakit.stats.mlp import MLP
from circakit.stats.replicates import interpolate_gaps, replicate_means
from circakit.weights.files import load_model, save_model


def mlp_inputs(values: Array, times: Array) -> Array:
    """Turn `values` (rows, samples) into the MLPs' inputs (rows, distinct times).

    Replicates are averaged, gaps are interpolated, and each row is z-scored (section 3.3).
    """
    return z_scores(interpolate_gaps(*replicate_means(values, times))).astype(np.float32)


@dataclass(frozen=True)
class BioCycle:
    """The two MLPs of the paper's sections 3.1.1 and 3.1.2, trained for one design."""

    times: Array  # The distinct times of the design, in hours from the first.
    periods: PeriodRange
    classifier: MLP
    period_mlp: MLP

    def log_odds(self, inputs: Array) -> Array:
        """Give the log odds of a rhythm, which still rank rows whose probability rounds to 1."""
        return self.classifier(inputs)[:, 0]

    def period(self, inputs: Array) -> Array:
        """Estimate each row's period. The MLP's output runs from -1 to 1 over the range."""
        return np.interp(self.period_mlp(inputs)[:, 0], (-1, 1), self.periods)

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        """Write both MLPs to one file, with a record of what made them."""
        mlps = self.classifier.to_arrays("classifier") | self.period_mlp.to_arrays("period")
        inputs = [f"z_score_at_{time:g}_h" for time in self.times]
        save_model(path, {"times": self.times, "periods": self.periods, **mlps}, inputs, made_by)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a model that `save` wrote."""
        arrays = load_model(path)
        return cls(
            arrays["times"],
            PeriodRange(*arrays["periods"]),
            MLP.from_arrays(arrays, "classifier"),
            MLP.from_arrays(arrays, "period"),
        )
