"""The shipped scorer of pairs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from circakit.errors import InputError
from circakit.files import PathLike
from circakit.networks.learned.features import (
    Inputs,
    current_inputs,
    first_inputs,
    input_names,
    stacked,
)
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.mlp import MLP
from circakit.weights.files import SHIPPED, load_model, save_model

# The slowest and the shortest recordings in training.
SLOWEST_MIN, FEWEST_DAYS = 90, 3
PAIRS_AT_ONCE = 20_000
# Probabilities hold over the training mix. In a sparse network the odds of a false edge are up to
# this many times higher, and one recording does not show which kind it is.
CAUTION = 4
# A called pair's own chance of being false is at most this many times the rate. Otherwise sure
# edges would pay for doubtful ones, which are nearly all false once the true ones are used up.
LEEWAY = 2


@dataclass(frozen=True)
class PairScorer:
    mlp: MLP

    @property
    def inputs(self) -> Inputs:
        """The oldest files do not name their inputs, so these are told by their number."""
        first = len(self.mlp.layers[0][0]) == len(input_names(first_inputs))
        return first_inputs if first else current_inputs

    def log_odds(self, traces: Array, interval_min: float) -> Array:
        """[source, target]."""
        columns, cells = self.inputs(traces, interval_min), traces.shape[1]
        odds = [
            self.mlp(stacked(columns, cells, sources).reshape(-1, len(columns)))
            for sources in row_blocks(cells, cells, PAIRS_AT_ONCE)
        ]
        return np.concatenate(odds).reshape(cells, cells)

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        save_model(path, self.mlp.to_arrays("pairs"), input_names(self.inputs), made_by)

    @classmethod
    def load(cls, path: PathLike = SHIPPED / "pairs.npz") -> Self:
        arrays = load_model(path)
        if not (scorer := cls(MLP.from_arrays(arrays, "pairs"))).mlp.layers:
            raise InputError(f"{path} is a model, but not of pairs of cells.")
        load_model(path, input_names(scorer.inputs))
        return scorer


def false_discovery_rates(probability: Array) -> Array:
    """For each pair, the expected share of false edges among the pairs at least as probable."""
    ordered = np.sort(probability)[::-1]
    against = CAUTION * (1 - ordered)
    false = against / (against + ordered)
    rates = np.maximum(np.cumsum(false) / np.arange(1, len(ordered) + 1), false / LEEWAY)
    return rates[np.searchsorted(-ordered, -probability, side="right") - 1]
