"""Run a trained multilayer perceptron with NumPy alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from circakit.stats.arrays import Array, row_blocks

# Rows go through in blocks whose activations stay in the processor's cache.
ACTIVATIONS_PER_BLOCK = 200_000


@dataclass(frozen=True)
class MLP:
    """A multilayer perceptron: dense layers with ReLU between them, and a linear output."""

    layers: tuple[tuple[Array, Array], ...]  # Weights (inputs, outputs) and biases (outputs,).

    def __call__(self, inputs: Array) -> Array:
        """Map `inputs` (rows, inputs) to the network's outputs (rows, outputs)."""
        *hidden_layers, (last_weights, last_biases) = self.layers
        outputs = np.empty((len(inputs), len(last_biases)))
        for block in row_blocks(len(inputs), len(last_weights), cells=ACTIVATIONS_PER_BLOCK):
            activations = inputs[block]
            for weights, biases in hidden_layers:
                activations = np.maximum(activations @ weights + biases, 0)
            outputs[block] = activations @ last_weights + last_biases
        return outputs

    def to_arrays(self, name: str) -> dict[str, Array]:
        """Return the layers as arrays for a model file, under keys that start with `name`."""
        arrays = {}
        for depth, (weights, biases) in enumerate(self.layers):
            arrays[f"{name}_weights_{depth}"] = weights
            arrays[f"{name}_biases_{depth}"] = biases
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> Self:
        """Rebuild the network that `to_arrays` stored under `name`."""
        layers = []
        depth = 0
        while f"{name}_weights_{depth}" in arrays:
            layers.append((arrays[f"{name}_weights_{depth}"], arrays[f"{name}_biases_{depth}"]))
            depth += 1
        return cls(tuple(layers))
