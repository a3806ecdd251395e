"""Trained networks on NumPy, and the files that hold them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any, Self

import numpy as np

from circakit.errors import InputError
from circakit.files import PathLike, replacing
from circakit.stats.arrays import Array, row_blocks

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parents[1] / "weights"


@dataclass(frozen=True)
class Network:
    """Dense layers of (weights, biases), with ReLU between them and a linear output."""

    layers: tuple[tuple[Array, Array], ...]

    def __call__(self, inputs: Array) -> Array:
        *hidden, (last_weights, last_biases) = self.layers
        outputs = np.empty((len(inputs), len(last_biases)))
        for rows in row_blocks(len(inputs), len(last_weights), cells=200_000):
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


def save_model(path: PathLike, arrays: Mapping[str, Any], made_by: Mapping[str, Any]) -> None:
    """Write an .npz without pickle. `made_by` records the rule, seed and data."""
    record = json.dumps(made_by, sort_keys=True)
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, format_version=FORMAT_VERSION, made_by=record, **arrays)


def load_model(path: PathLike) -> dict[str, Array]:
    with np.load(path) as file:
        arrays = dict(file)
    if arrays.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{path} is not a circakit model of format {FORMAT_VERSION}.")
    return arrays
