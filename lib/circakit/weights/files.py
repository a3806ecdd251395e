"""Model files: arrays in an .npz without pickle, with their format, inputs and origin."""

import json
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from circakit.errors import InputError
from circakit.files import PathLike, atomic_write
from circakit.stats.arrays import Array

FORMAT_VERSION = 1
SHIPPED_FOLDER = Path(__file__).parent  # The folder of the models that come with circakit.


def save_model(
    path: PathLike, arrays: Mapping[str, Any], inputs: Sequence[str], made_by: Mapping[str, Any]
) -> None:
    """Write a model's arrays to a file.

    `inputs` names the model's inputs in order. `made_by` records the rule, seed and data.
    """
    record = json.dumps(made_by, sort_keys=True)
    with atomic_write(path) as partial, partial.open("wb") as file:
        np.savez(file, format_version=FORMAT_VERSION, made_by=record, inputs=inputs, **arrays)


def load_model(path: PathLike, inputs: Sequence[str] | None = None) -> dict[str, Array]:
    """Read a model's arrays, and check that it was trained on `inputs` if those are given."""
    try:
        with Path(path).open("rb") as file:
            arrays = dict(NpzFile(file))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    except (BadZipFile, ValueError, EOFError) as error:
        raise InputError(f"{path} is not a circakit model, or is damaged.") from error
    if arrays.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{path} is not a circakit model of format {FORMAT_VERSION}.")
    if inputs is not None:
        check_inputs(path, arrays, inputs)
    return arrays


def check_inputs(path: PathLike, arrays: Mapping[str, Array], inputs: Sequence[str]) -> None:
    """Refuse a model that was trained on other inputs, or on these in another order."""
    if "inputs" not in arrays:  # The files of circakit 0.1.0 name none.
        return
    for number, (stored, given) in enumerate(zip_longest(arrays["inputs"].tolist(), inputs), 1):
        if stored != given:
            raise InputError(
                f"{path} was trained on other inputs: number {number} is {stored!r} there, and "
                f"{given!r} here. Check that it is the right kind of model, or train it again."
            )
