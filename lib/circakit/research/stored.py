"""The .npz files in which one step of the workflow hands arrays to the next."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from circakit.files import PathLike
from circakit.rhythms.fits import Fits

Record = TypeVar("Record")


def save_record(path: PathLike, record: object) -> None:
    """Write a dataclass whose fields are all arrays."""
    np.savez(path, **vars(record))


def load_record(path: PathLike, record_class: Callable[..., Record]) -> Record:
    """Read back a dataclass that `save_record` wrote."""
    with np.load(path) as file:
        return record_class(**file)


def save_fits(path: PathLike, fits: Mapping[str, Fits]) -> None:
    """Write each method's fits as one array (fields, rows), under the method's name."""
    arrays: dict[str, Any] = {method: fit.columns() for method, fit in fits.items()}
    np.savez(path, **arrays)


def load_fits(paths: Iterable[PathLike]) -> dict[str, Fits]:
    """Read the fits of every method in several files that `save_fits` wrote."""
    fits: dict[str, Fits] = {}
    for path in paths:
        with np.load(path) as file:
            for method, fields in file.items():
                fits[method] = Fits(*fields)
    return fits
