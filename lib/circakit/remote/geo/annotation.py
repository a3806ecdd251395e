"""Finding which of a platform's probes measure the clock genes."""

import gzip
import logging
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from circakit.clock_genes import MOUSE, NOT_IN_PANEL
from circakit.errors import InputError, prefix_errors
from circakit.remote.download import fetch, fetch_start
from circakit.remote.geo import addresses
from circakit.remote.sources import (
    DownloadError,
    NotFoundError,
    UnreachableError,
    cached_first,
    is_cached,
)
from circakit.tables.cells import get_column
from circakit.tables.formats.text import read_file

log = logging.getLogger(__name__)

# The headers under which platforms' tables name genes, in the order in which they are tried.
ENTREZ_COLUMNS = ("gene id", "entrez_gene_id", "locuslink", "locuslink_id", "gene")
SYMBOL_COLUMNS = ("gene symbol", "gene_symbol", "symbol", "gene_sym", "ilmn_gene")
ASSIGNMENT_COLUMN = "gene_assignment"
TRANSCRIPT_COLUMN = "mrna_assignment"
# RefSeq's titles end as in: period circadian clock 2 (Per2), transcript variant 1, mRNA.
_SYMBOL_IN_TITLE = re.compile(r"\(([\w-]+)\),(?: transcript variant \w+,)? mRNA")
_PLATFORM_END = re.compile(rb"\n(!platform_table_end|\^sample)", re.IGNORECASE)


def panel_probes(
    platform: str, probe_maps: Path | None, *, download: bool = True
) -> dict[str, int] | None:
    """Map a platform's clock probes to indices in the panel. Returns None if it has no annotation.

    The sources, in order, are the user's probe map, NCBI's annotation, and the submitter's table at
    either of its addresses. Without `download`, GEO's files count only if they are in the cache.
    """
    if (path := addresses.probe_map(platform, probe_maps)) is not None:
        with prefix_errors(path):
            table = read_file(path, ["symbol"]).table
            pairs = zip(get_column(table, "id"), get_column(table, "symbol"), strict=True)
            return _match_probes((probe, [symbol]) for probe, symbol in pairs)
    failure = None
    for url in cached_first(*addresses.annotations(platform)):
        try:
            if (download or is_cached(url)) and (probes := _probes_at(url)) is not None:
                return probes
        except NotFoundError:
            continue
        except UnreachableError:
            raise
        except DownloadError as error:
            log.warning("%s", error)
            failure = error
    if failure:
        raise failure
    return None


def _probes_at(url: str) -> dict[str, int] | None:
    """Fetch one of a platform's annotation files, and read its clock probes."""
    if url.endswith("_family.soft.gz"):
        path = fetch_start(url, _platform_record, _check_whole)
    elif url.endswith(".gz"):
        path = fetch(url)
    else:
        path = fetch(url, check=_check_whole)
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", errors="replace") as file:
        return read_platform(file)


def _platform_record(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Unpack a family file as far as the end of its platform's table, or its first sample."""
    unpacker = zlib.decompressobj(wbits=31)  # 31 is for gzip's format.
    tail = b""  # The mark of the end may straddle two chunks.
    for chunk in chunks:
        text = unpacker.decompress(chunk)
        if end := _PLATFORM_END.search(tail + text):
            yield text[: end.end() - len(tail)]
            return
        tail = (tail + text)[-30:]
        yield text
    if not unpacker.eof:
        raise EOFError("it ends before its table does")


def check_probe_maps(folder: Path | None) -> None:
    """Refuse a path for probe maps that is not a folder."""
    if folder is not None and not folder.is_dir():
        raise InputError(f"{folder}: the probe maps must be a folder of GPLnnn.tsv.gz files.")


def read_platform(lines: Iterable[str]) -> dict[str, int] | None:
    """Read the clock probes in a SOFT record. Returns None if no table in it names genes."""
    lines = iter(lines)
    if not any(line.lower().startswith("!platform_table_begin") for line in lines):
        return None
    header = next(lines, "").rstrip("\r\n").lower().split("\t")
    known = (*ENTREZ_COLUMNS, *SYMBOL_COLUMNS, ASSIGNMENT_COLUMN, TRANSCRIPT_COLUMN)
    columns = {name: header.index(name) for name in known if name in header}
    if not columns:
        return None
    if len(columns) > 1:
        # That column is a last resort, since it lists every overlapping transcript.
        columns.pop(TRANSCRIPT_COLUMN, None)
    table = takewhile(lambda line: not line.startswith("!"), lines)
    rows = (line.rstrip("\r\n").split("\t") for line in table)
    return _match_probes((row[0], _gene_names(row, columns)) for row in rows)


def _check_whole(path: Path) -> None:
    """Refuse a record whose table has no end: the only sign of a cut, without gzip or a length."""
    with path.open("rb") as file:
        first = file.readline()
        marks = [
            line.lower().strip() for line in file if line.lower().startswith(b"!platform_table_")
        ]
    if not first.startswith(b"^") or marks[-1:] == [b"!platform_table_begin"]:
        raise ValueError("it is not a whole SOFT record")


def _gene_names(row: list[str], columns: dict[str, int]) -> Iterator[str]:
    """Yield what each column says of a probe's gene, with several names joined by `///`."""
    for header, index in columns.items():
        cell = row[index] if index < len(row) else ""
        if header == TRANSCRIPT_COLUMN:
            yield "///".join(_SYMBOL_IN_TITLE.findall(cell))
        elif header == ASSIGNMENT_COLUMN:
            # Each entry is: transcript // symbol // name // band // Entrez ID.
            entries = [entry.split(" // ") for entry in cell.split(" /// ")]
            for field in (4, 1):
                yield "///".join(entry[field] for entry in entries if len(entry) > field)
        else:
            yield cell


def _match_probes(probes: Iterable[tuple[str, Iterable[str]]]) -> dict[str, int]:
    """Map each probe to the first of its names that is in the panel, and drop those with none."""
    indices = {}
    for probe, names in probes:
        for index in map(MOUSE.index_of, names):
            if index != NOT_IN_PANEL:
                indices[probe] = index
                break
    return indices
