"""Series matrix files, fetched and read as streams."""

import gzip
import re
from collections import deque
from collections.abc import Container, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from circakit.errors import CircakitError
from circakit.files import atomic_write
from circakit.remote.download import fetch, list_folder
from circakit.remote.geo import addresses
from circakit.remote.sources import DownloadError, NotFoundError, UnreachableError, cached_path
from circakit.stats.arrays import Array
from circakit.tables.formats import series_matrix
from circakit.tables.formats.series_matrix import TABLE_END, SeriesHeader, split_cells

# The cache keeps under this name a series' list of files, so that a node without internet can find
# them all.
MATRIX_LISTING = "matrices.txt"


class UnreadableError(CircakitError):
    """A matrix came whole, but breaks the format."""


def fetch_matrices(series: str, *, keep: bool) -> Generator[Path | DownloadError, None, None]:
    """Yield the path of each platform's matrix, or the error that kept it from being fetched.

    Raises DownloadError if the matrices cannot even be listed. Without `keep`, a matrix that had to
    be downloaded is deleted when the next is asked for.
    """
    folder = addresses.matrix_folder(series)
    listing = cached_path(folder + MATRIX_LISTING)
    is_matrix = re.compile(rf"{series}-GPL\d+{re.escape(addresses.MATRIX_ENDING)}").fullmatch
    names = listing.read_text(encoding="utf-8").split() if listing.is_file() else []
    if not (names and all(map(is_matrix, names))):
        # Most series have one platform, and so a matrix whose name needs no listing.
        try:
            with _borrow_matrix(addresses.single_matrix(series), keep) as path:
                yield path
            return
        except NotFoundError:
            names = [name for name in list_folder(folder) if is_matrix(name)]
            if not names:
                raise
        if keep:
            listing.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(listing) as temporary:
                temporary.write_text("\n".join(names), encoding="utf-8")
    for name in names:
        try:
            with _borrow_matrix(folder + name, keep) as path:
                yield path
        except UnreachableError:
            raise
        except DownloadError as error:
            yield error


@contextmanager
def _borrow_matrix(url: str, keep: bool) -> Iterator[Path]:
    """Fetch a matrix, and delete it afterwards unless it is to be kept or was already cached."""
    delete_after = not keep and not cached_path(url).exists()
    path = fetch(url, check=_check_whole)
    try:
        yield path
    finally:
        if delete_after:
            path.unlink(missing_ok=True)


def open_text(path: Path) -> TextIO:
    """Open a gzipped GEO file as text, though old ones hold bytes that are not UTF-8."""
    return gzip.open(path, "rt", encoding="utf-8", errors="replace")


def read_header(path: Path) -> SeriesHeader:
    """Read the lines that describe a matrix's series and samples."""
    with open_text(path) as file:
        return series_matrix.read_header(file)


def read_rows(path: Path, probes: Container[str], first_rows: int) -> pd.DataFrame:
    """Read the rows of `probes`, and the table's first rows, which show the values' scale."""
    kept = {}
    with open_text(path) as file:
        lines = _table_lines(file)
        samples = split_cells(next(lines, ""))[1:]
        for number, line in enumerate(lines):
            probe, _, rest = line.partition("\t")
            probe = probe.strip('"')
            if probe in probes or number < first_rows:
                kept[probe] = _parse_numbers(rest, len(samples))
    if not kept or len(set(samples)) < len(samples):
        raise UnreadableError("its table has no rows, or names a sample twice.")
    values = np.array(list(kept.values()))
    return pd.DataFrame(np.where(np.isfinite(values), values, np.nan), list(kept), samples)


def has_rows(path: Path) -> bool:
    """Say whether a matrix's table has any line after its header."""
    with open_text(path) as file:
        return any(number > 0 for number, _ in enumerate(_table_lines(file)))


def _parse_numbers(text: str, n_samples: int) -> Array:
    """Read one number for each sample, with NaN for a cell that is absent or is no number."""
    cells = (split_cells(text) + [""] * n_samples)[:n_samples]
    return pd.to_numeric(np.array(cells, dtype=object), errors="coerce").astype(float)


def _table_lines(file: TextIO) -> Iterator[str]:
    series_matrix.read_header(file)
    return series_matrix.table_lines(file)


def _check_whole(path: Path) -> None:
    """Raise ValueError unless a matrix has a header, and the line that ends its table."""
    read_header(path)
    with open_text(path) as file:
        last = deque(filter(str.strip, file), maxlen=1)
    if not last[0].lower().startswith(TABLE_END):
        raise ValueError("its table has no end")
