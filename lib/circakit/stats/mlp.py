"""A trained multilayer perceptron, on NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Self

import numpy as np

from circakit.stats.arrays import Array, row_blocks

# Rows go through in blocks whose activations stay in the processor's cache.
BLOCK_CELLS = 200_000


@dataclass(frozen=True)
class MLP:
    """Dense layers of (weights, biases), with ReLU between them and a linear output."""

    layers: tuple[tuple[Array, Array], ...]

    def __call__(self, inputs: Array) -> Array:
        *hidden, (last_weights, last_biases) = self.layers
        outputs = np.empty((len(inputs), len(last_biases)))
        for rows in row_blocks(len(inputs), len(last_weights), cells=BLOCK_CELLS):
            active = inputs[rows]
            for weights, biases in hidden:
                active = np.maximum(active @ weights + biases, 0)
            outputs[rows] = active @ last_weights + last_biases
        return outputs

    def to_arrays(self, name: str) -> dict[str, Array]:
        arrays: dict[str, Array] = {}
        for depth, (weights, biases) in enumerate(self.layers):
            arrays |= {f"{name}_weights_{depth}": weights, f"{name}_biases_{depth}": biases}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> Self:
        depths = takewhile(lambda depth: f"{name}_weights_{depth}" in arrays, count())
        return cls(
            tuple((arrays[f"{name}_weights_{d}"], arrays[f"{name}_biases_{d}"]) for d in depths)
        )
