"""The shipped scorer of pairs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from circakit.files import PathLike
from circakit.networks.learned.features import input_names, pair_features
from circakit.stats.arrays import Array
from circakit.stats.mlp import MLP
from circakit.weights.files import SHIPPED, load_model, save_model

# The intervals that training draws, and a day less than its shortest recording.
FASTEST_MIN, SLOWEST_MIN, FEWEST_DAYS = 10, 90, 3
# Probabilities hold over the training mix. In a large sparse network the odds of a false edge are
# about this many times higher, and one recording does not show which kind it is.
CAUTION = 2


@dataclass(frozen=True)
class PairScorer:
    mlp: MLP

    def log_odds(self, traces: Array, interval_min: float) -> Array:
        """[source, target]. A recording faster than any in training is thinned."""
        step = int(np.ceil(FASTEST_MIN / interval_min - 1e-6))
        features = pair_features(traces[::step], interval_min * step)
        return self.mlp(features.reshape(-1, features.shape[2])).reshape(features.shape[:2])

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        save_model(path, self.mlp.to_arrays("pairs"), input_names(), made_by)

    @classmethod
    def load(cls, path: PathLike = SHIPPED / "pairs.npz") -> Self:
        return cls(MLP.from_arrays(load_model(path, input_names()), "pairs"))


def false_discovery_rates(probability: Array) -> Array:
    """For each pair, the expected share of false edges among the pairs at least as probable."""
    ordered = np.sort(probability)[::-1]
    false = CAUTION * (1 - ordered)
    rates = np.cumsum(false / (false + ordered)) / np.arange(1, len(ordered) + 1)
    return rates[np.searchsorted(-ordered, -probability, side="right") - 1]
