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
from circakit.files import replacing
from circakit.remote.download import fetch, list_folder
from circakit.remote.geo import addresses
from circakit.remote.sources import DownloadError, NotFoundError, UnreachableError, cached_path
from circakit.tables.formats import series_matrix
from circakit.tables.formats.series_matrix import END, SeriesHeader, split_cells

LISTING = "matrices.txt"


class UnreadableError(CircakitError):
    """A matrix came whole, but breaks the format."""


def each_matrix(series: str, *, keep: bool) -> Generator[Path | DownloadError, None, None]:
    """Each platform's file, or why it cannot be had. Raises if the series' list cannot."""
    # The list of a kept series' files lets a node without internet find them all.
    folder = addresses.matrix_folder(series)
    listing = cached_path(folder + LISTING)
    wanted = re.compile(rf"{series}-GPL\d+{re.escape(addresses.MATRIX_ENDING)}")
    names = listing.read_text(encoding="utf-8").split() if listing.is_file() else []
    if not (names and all(map(wanted.fullmatch, names))):
        try:
            with _fetched(addresses.single_matrix(series), keep) as path:
                yield path
            return
        except NotFoundError:
            if not (names := list(filter(wanted.fullmatch, list_folder(folder)))):
                raise
        if keep:
            listing.parent.mkdir(parents=True, exist_ok=True)
            with replacing(listing) as partial:
                partial.write_text("\n".join(names), encoding="utf-8")
    for name in names:
        try:
            with _fetched(folder + name, keep) as path:
                yield path
        except UnreachableError:
            raise
        except DownloadError as error:
            yield error


@contextmanager
def _fetched(url: str, keep: bool) -> Iterator[Path]:
    passing = not keep and not cached_path(url).exists()
    path = fetch(url, check=_check_whole)
    try:
        yield path
    finally:
        if passing:
            path.unlink(missing_ok=True)


def open_text(path: Path) -> TextIO:
    """Old GEO records hold bytes that are not UTF-8."""
    return gzip.open(path, "rt", encoding="utf-8", errors="replace")


def read_header(path: Path) -> SeriesHeader:
    with open_text(path) as file:
        return series_matrix.read_header(file)


def read_rows(path: Path, probes: Container[str], background: int) -> pd.DataFrame:
    """The rows of `probes`, and the first `background` others, which show the scale."""
    kept = {}
    with open_text(path) as file:
        lines = _table_lines(file)
        samples = split_cells(next(lines, ""))[1:]
        for number, line in enumerate(lines):
            probe, _, rest = line.partition("\t")
            if (probe := probe.strip('"')) in probes or number < background:
                cells = (split_cells(rest) + [""] * len(samples))[: len(samples)]
                kept[probe] = pd.to_numeric(np.array(cells, dtype=object), errors="coerce").astype(
                    float
                )
    if not kept or len(set(samples)) < len(samples):
        raise UnreadableError("its table has no rows, or names a sample twice.")
    values = np.array(list(kept.values()))
    return pd.DataFrame(np.where(np.isfinite(values), values, np.nan), list(kept), samples)


def has_rows(path: Path) -> bool:
    with open_text(path) as file:
        return any(number > 0 for number, _ in enumerate(_table_lines(file)))


def _table_lines(file: TextIO) -> Iterator[str]:
    series_matrix.read_header(file)
    return series_matrix.table_lines(file)


def _check_whole(path: Path) -> None:
    read_header(path)
    with open_text(path) as file:
        last = deque(filter(str.strip, file), maxlen=1)
    if not last[0].lower().startswith(END):
        raise ValueError("its table has no end")
