"""The trained scorer of pairs of cells, and the false-discovery rates of its calls."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from circakit.errors import InputError
from circakit.files import PathLike
from circakit.networks.learned.features import (
    InputFunction,
    current_inputs,
    input_names,
    legacy_inputs,
    stack_inputs,
)
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.mlp import MLP
from circakit.weights.files import SHIPPED_FOLDER, load_model, save_model

# The longest interval between frames, in minutes, and the shortest recording, in training.
LONGEST_INTERVAL_MIN = 90
FEWEST_DAYS = 3
PAIRS_AT_ONCE = 20_000
# Probabilities hold over the training mix. In a sparse network the odds of a false edge are up to
# this many times higher, and one recording does not show which kind it is.
FALSE_ODDS_FACTOR = 4
# A called pair's local false-discovery rate is at most this many times the stated rate. Otherwise
# sure edges would pay for doubtful ones, which are nearly all false once the true ones are used up.
MOST_LOCAL_FDR_RATIO = 2


@dataclass(frozen=True)
class PairScorer:
    """An MLP that gives the log odds that one cell drives another directly."""

    mlp: MLP

    @property
    def input_function(self) -> InputFunction:
        """The function that computes this MLP's inputs.

        It is chosen by their number, because the oldest files do not name them.
        """
        first_weights = self.mlp.layers[0][0]
        is_legacy = len(first_weights) == len(input_names(legacy_inputs))
        return legacy_inputs if is_legacy else current_inputs

    def log_odds(self, traces: Array, interval_min: float) -> Array:
        """Score every pair, as (sources, targets), from `traces` (frames, cells) without gaps."""
        inputs = self.input_function(traces, interval_min)
        n_cells = traces.shape[1]
        blocks = [
            self.mlp(stack_inputs(inputs, n_cells, sources).reshape(-1, len(inputs)))
            for sources in row_blocks(n_cells, n_cells, PAIRS_AT_ONCE)
        ]
        return np.concatenate(blocks).reshape(n_cells, n_cells)

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        """Write the MLP's weights, with a record of what made them."""
        save_model(path, self.mlp.to_arrays("pairs"), input_names(self.input_function), made_by)

    @classmethod
    def load(cls, path: PathLike = SHIPPED_FOLDER / "pairs.npz") -> Self:
        """Read a scorer that was saved at `path`; by default, the shipped one."""
        scorer = cls(MLP.from_arrays(load_model(path), "pairs"))
        if not scorer.mlp.layers:
            raise InputError(f"{path} is a model, but not of pairs of cells.")
        # Only now is it known which inputs the file should name. This refuses any others.
        load_model(path, input_names(scorer.input_function))
        return scorer


def false_discovery_rates(probability: Array) -> Array:
    """Turn each pair's `probability` (pairs,) of being an edge into a q-value.

    That is the expected share of false edges among the pairs that are at least as probable: the
    mean of their local false-discovery rates. The two constants above make it more cautious.
    """
    descending = np.sort(probability)[::-1]
    weight_against = FALSE_ODDS_FACTOR * (1 - descending)
    local_fdr = weight_against / (weight_against + descending)
    running_mean = np.cumsum(local_fdr) / np.arange(1, len(descending) + 1)
    q_values = np.maximum(running_mean, local_fdr / MOST_LOCAL_FDR_RATIO)
    # Tied pairs all get the q-value of the last of them.
    return q_values[np.searchsorted(-descending, -probability, side="right") - 1]
