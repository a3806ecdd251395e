"""Arrays that one step of the workflow hands to the next."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from circakit.files import PathLike
from circakit.rhythms.fits import Fits

Record = TypeVar("Record")


def save_record(path: PathLike, record: object) -> None:
    """`record` is a dataclass of arrays."""
    np.savez(path, **vars(record))


def load_record(path: PathLike, kind: Callable[..., Record]) -> Record:
    with np.load(path) as file:
        return kind(**file)


def save_fits(path: PathLike, fits: Mapping[str, Fits]) -> None:
    arrays: dict[str, Any] = {method: fit.columns() for method, fit in fits.items()}
    np.savez(path, **arrays)


def load_fits(paths: Iterable[PathLike]) -> dict[str, Fits]:
    fits: dict[str, Fits] = {}
    for path in paths:
        with np.load(path) as file:
            fits |= {method: Fits(*rows) for method, rows in file.items()}
    return fits
