"""Series matrix files, read as streams."""

import csv
import gzip
import re
from collections import defaultdict, deque
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from circakit.files import replacing
from circakit.remote.download import fetch, list_folder
from circakit.remote.geo import addresses
from circakit.remote.sources import NotFoundError, cached_path

BEGIN, END = "!series_matrix_table_begin", "!series_matrix_table_end"
LISTING = "matrices.txt"
# The other sample lines, protocols above all, can fill hundreds of megabytes.
KEYS = {
    *("geo_accession", "title", "platform_id", "organism_ch1", "source_name_ch1"),
    *("characteristics_ch1", "channel_count", "type", "library_strategy", "data_row_count"),
}


@dataclass(frozen=True)
class Header:
    """`lines` holds each `!Sample_` key's lines, with one cell a sample; keys can repeat."""

    series_text: str
    lines: dict[str, list[list[str]]]

    @property
    def samples(self) -> list[str]:
        return self.lines["geo_accession"][0]

    def cells(self, key: str) -> list[list[str]]:
        """Each sample's non-empty cells under `key`."""
        lines = self.lines.get(key, [])
        places = range(len(self.samples))
        return [[line[i] for line in lines if i < len(line) and line[i]] for i in places]

    def first(self, key: str) -> list[str]:
        return [own[0] if own else "" for own in self.cells(key)]


@contextmanager
def fetched(series: str, *, keep: bool) -> Iterator[list[Path]]:
    """One file for each platform. Raises NotFoundError if the series has none."""
    with ExitStack() as afterwards:

        def get(url: str) -> Path:
            if not keep and not cached_path(url).exists():
                afterwards.callback(cached_path(url).unlink, missing_ok=True)
            return fetch(url, check=_check_whole)

        # The list of a kept series' files lets a node without internet find them all.
        folder = addresses.matrix_folder(series)
        listing = cached_path(folder + LISTING)
        if listing.is_file():
            yield [get(folder + name) for name in listing.read_text(encoding="utf-8").split()]
            return
        try:
            paths = [get(addresses.single_matrix(series))]
        except NotFoundError:
            wanted = re.compile(rf"{series}-GPL\d+{re.escape(addresses.MATRIX_ENDING)}")
            if not (names := list(filter(wanted.fullmatch, list_folder(folder)))):
                raise
            paths = [get(folder + name) for name in names]
            if keep:
                with replacing(listing) as partial:
                    partial.write_text("\n".join(names), encoding="utf-8")
        yield paths


def open_text(path: Path) -> TextIO:
    """Old GEO records hold bytes that are not UTF-8."""
    return gzip.open(path, "rt", encoding="utf-8", errors="replace")


def read_header(path: Path) -> Header:
    series, lines = [], defaultdict(list)
    with open_text(path) as file:
        for line in file:
            if line.lower().startswith(BEGIN):
                break
            key, _, rest = line.rstrip("\n").partition("\t")
            if (name := key.lower().removeprefix("!sample_")) in KEYS:
                lines[name].append(_cells(rest))
            elif key.lower() in ("!series_title", "!series_summary", "!series_overall_design"):
                series.append(rest)
    if "geo_accession" not in lines:
        raise ValueError("it lists no samples")
    return Header(" ".join(series), dict(lines))


def read_rows(path: Path, probes: Container[str], background: int) -> pd.DataFrame:
    """The rows of `probes`, and the first `background` others, which show the scale."""
    kept = {}
    with open_text(path) as file:
        lines = _table_lines(file)
        samples = _cells(next(lines, ""))[1:]
        for number, line in enumerate(lines):
            probe, _, rest = line.partition("\t")
            if (probe := probe.strip('"')) in probes or number < background:
                cells = (_cells(rest) + [""] * len(samples))[: len(samples)]
                kept[probe] = pd.to_numeric(np.array(cells, dtype=object), errors="coerce").astype(
                    float
                )
    values = np.array(list(kept.values()))
    return pd.DataFrame(np.where(np.isfinite(values), values, np.nan), list(kept), samples)


def has_rows(path: Path) -> bool:
    with open_text(path) as file:
        return any(number > 0 for number, _ in enumerate(_table_lines(file)))


def _table_lines(file: TextIO) -> Iterator[str]:
    for line in file:
        if line.lower().startswith(BEGIN):
            break
    for line in file:
        if line.startswith("!"):
            return
        if line.strip():
            yield line.rstrip("\n")


def _cells(text: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([text], delimiter="\t"), [])]


def _check_whole(path: Path) -> None:
    read_header(path)
    with open_text(path) as file:
        last = deque(filter(str.strip, file), maxlen=1)
    if not last[0].lower().startswith(END):
        raise ValueError("its table has no end")
