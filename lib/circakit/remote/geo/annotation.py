"""Which of a platform's probes measure the clock genes."""

import gzip
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from circakit.errors import InputError, blaming
from circakit.remote.download import fetch
from circakit.remote.geo import addresses
from circakit.remote.sources import NotFoundError, cached_first, cached_path
from circakit.tables.cells import column
from circakit.tables.genes import NOT_IN_PANEL, place_of
from circakit.tables.read import read_file

ENTREZ_COLUMNS = ("gene id", "entrez_gene_id", "locuslink", "gene")
SYMBOL_COLUMNS = ("gene symbol", "gene_symbol", "symbol", "ilmn_gene")
ASSIGNMENT_COLUMN = "gene_assignment"


def panel_probes(
    platform: str, probe_maps: Path | None, *, download: bool = True
) -> dict[str, int] | None:
    """Each clock probe's place in the panel, or None if no source names the platform's genes.

    The sources, in order: the user's probe map, NCBI's annotation, and the submitter's table.
    Without `download`, those count only if they are in the cache.
    """
    if (path := addresses.probe_map(platform, probe_maps)) is not None:
        with blaming(path):
            table = read_file(path, ["symbol"]).table
            return _in_panel(zip(column(table, "id"), zip(column(table, "symbol")), strict=True))
    urls = addresses.curated_annotation(platform), addresses.submitted_annotation(platform)
    for url in cached_first(*urls):
        if not (download or cached_path(url).is_file()):
            continue
        opener = gzip.open if url.endswith(".gz") else open
        with (
            suppress(NotFoundError),
            opener(
                fetch(url, check=None if opener is gzip.open else _check_whole),
                "rt",
                encoding="utf-8",
                errors="replace",
            ) as file,
        ):
            if (probes := read_platform(file)) is not None:
                return probes
    return None


def check_probe_maps(folder: Path | None) -> None:
    if folder is not None and not folder.is_dir():
        raise InputError(f"{folder}: the probe maps must be a folder of GPLnnn.tsv.gz files.")


def read_platform(lines: Iterable[str]) -> dict[str, int] | None:
    """Read the platform table of a SOFT record. None if it has no table, or no gene column."""
    lines = iter(lines)
    if not any(line.lower().startswith("!platform_table_begin") for line in lines):
        return None
    header = next(lines, "").rstrip("\r\n").lower().split("\t")
    known = (*ENTREZ_COLUMNS, *SYMBOL_COLUMNS, ASSIGNMENT_COLUMN)
    columns = {name: header.index(name) for name in known if name in header}
    if not columns:
        return None
    table = takewhile(lambda line: not line.startswith("!"), lines)
    rows = (line.rstrip("\r\n").split("\t") for line in table)
    return _in_panel((row[0], _names(row, columns)) for row in rows)


def _check_whole(path: Path) -> None:
    """A record that comes unzipped and without a length shows a cut only by its missing end."""
    with path.open("rb") as file:
        first = file.readline()
        marks = [
            line.lower().strip() for line in file if line.lower().startswith(b"!platform_table_")
        ]
    if not first.startswith(b"^") or marks[-1:] == [b"!platform_table_begin"]:
        raise ValueError("it is not a whole SOFT record")


def _names(row: list[str], columns: dict[str, int]) -> Iterator[str]:
    for name, place in columns.items():
        cell = row[place] if place < len(row) else ""
        if name != ASSIGNMENT_COLUMN:
            yield cell
            continue
        # Each entry is: transcript // symbol // name // band // Entrez ID.
        entries = [entry.split(" // ") for entry in cell.split(" /// ")]
        for field in (4, 1):
            yield "///".join(entry[field] for entry in entries if len(entry) > field)


def _in_panel(probes: Iterable[tuple[str, Iterable[str]]]) -> dict[str, int]:
    found = {}
    for probe, names in probes:
        for place in map(place_of, names):
            if place != NOT_IN_PANEL:
                found[probe] = place
                break
    return found
