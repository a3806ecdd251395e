"""From a file to a rectangle of text: the separator, the header, and what stands above it."""

import csv
import gzip
import io
import logging
import os
import sys
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import nullcontext, suppress
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from circakit.errors import InputError, format_names, option, prefix_errors, wrong_type
from circakit.files import PathLike
from circakit.tables.cells import MISSING, as_numbers, is_number, normalise_header
from circakit.tables.formats import instruments, series_matrix, workbook
from circakit.tables.formats.programs import HTSEQ_ROWS, geo_samples

log = logging.getLogger(__name__)

LARGEST_MB = 250
TOTALS = ("total", "totals", "grand_total", "sum")
PREVIEW_LINES = 40
# Where two give rows of one width, the earlier wins: 1,5;2,5 is two numbers.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}

Line = tuple[int, list[str]]


class Contents(NamedTuple):
    table: pd.DataFrame
    samples: pd.DataFrame | None = None  # What a GEO or GCT file says of its samples.


def read_table(
    path: PathLike, *, sep: str | None = None, worksheet: str | None = None
) -> pd.DataFrame:
    r"""Read a file as the commands do, with its cells as text.

    Parameters
    ----------
    path : path
        Delimited text or .xlsx, gzipped or not; `-` is standard input. Title lines above the
        header are skipped, and repeated headers are kept.
    sep, worksheet : str, optional
        As for `read_study`.

    Returns
    -------
    DataFrame
        Any command takes it. `read_study` goes on to find the samples and their times.

    Examples
    --------
    >>> _ = Path("study.csv").write_text("My study\ngene;ZT0;ZT4\nPer2;1,5;2,5\n")
    >>> circakit.read_table("study.csv")
       gene  ZT0  ZT4
    0  Per2  1,5  2,5
    """
    if not isinstance(path, str | os.PathLike):
        raise wrong_type("path", path, "the path of a file")
    with prefix_errors(path):
        return read_file(path, sep=sep, worksheet=worksheet).table


def read_file(
    path: PathLike,
    headers: Collection[str] = (),
    *,
    sep: str | None = None,
    worksheet: str | None = None,
    ragged: bool = False,
    read: str | None = None,
) -> Contents:
    """A row that holds one of `headers` is the header. `read` is one of a plate reader's."""
    name, data = Path(path).name.lower(), _bytes(Path(path))
    if name.removesuffix(".gz").endswith(".xlsx"):
        _check_size(workbook.unpacked_size(data))
        return _contents(
            enumerate(workbook.worksheet_rows(data, worksheet), 1), headers, ragged, read
        )
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError("is not text. Save it as CSV, TSV or .xlsx; a gzipped file ends in .gz.")
    source = io.StringIO(text, newline=None)
    if text[:8].lower() in ("!series_", "!sample_"):
        return _series_matrix(source)
    separator = _separator(source) if sep is None else SEPARATORS.get(sep, sep.replace(r"\t", "\t"))
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"{option('sep')} takes one character, or: {', '.join(SEPARATORS)}.")
    return _contents(_split(source, separator), headers, ragged, read)


def with_header_as_row(table: pd.DataFrame) -> pd.DataFrame:
    """For a bare matrix, whose first row was taken for a header. One that counts columns is one."""
    first = list(table.columns)
    numbering = [[str(start + i) for i in range(len(first))] for start in (0, 1)]
    if first in numbering or not all(is_number(cell) or cell in MISSING for cell in first):
        return table
    return pd.DataFrame([first, *table.to_numpy().tolist()])


def _bytes(path: Path) -> bytes:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else opener(path, "rb") as file:
            data = file.read(LARGEST_MB * 10**6 + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}.") from error
    _check_size(len(data))
    return data


def _check_size(size: int) -> None:
    if size > LARGEST_MB * 10**6:
        raise InputError(f"holds more than the limit of {LARGEST_MB} MB. Split it by rows.")


def _separator(source: io.StringIO) -> str:
    """The one that gives most rows of one width. Spaces are in names too, so they come last."""
    preview = [line[:100_000] for line in islice(filter(str.strip, source), PREVIEW_LINES)]
    source.seek(0)

    def rows_of_one_width(separator: str) -> tuple[int, int]:
        rows = csv.reader(preview, delimiter=separator, skipinitialspace=True)
        # A line that the preview has cut short is as wide as any other such line.
        widths = Counter(min(len(row), 1000) for row in rows if len(row) > 1)
        # R's header is one cell short.
        most = max((count + bool(widths[n - 1]) for n, count in widths.items()), default=0)
        return (most if separator != " " else min(most, len(preview) // 2)), separator != " "

    return max(SEPARATORS.values(), key=rows_of_one_width)


def _split(lines: Iterable[str], separator: str) -> Iterator[Line]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, list(map(str.strip, row))
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}. Is a quote left open?") from error


def _series_matrix(source: io.StringIO) -> Contents:
    try:
        samples = geo_samples(series_matrix.read_header(source))
    except ValueError as error:
        raise InputError(f"starts as a GEO series matrix does, but {error}.") from error
    lines = list(_split(series_matrix.table_lines(source), "\t"))
    if series_matrix.END not in source.getvalue()[-1000:].lower():
        raise InputError("this GEO series matrix is cut short. Download it again.")
    return Contents(_rectangle(lines) if len(lines) > 1 else pd.DataFrame(), samples)


def _contents(
    every: Iterable[Line], headers: Collection[str], ragged: bool, read: str | None
) -> Contents:
    lines = [line for line in every if any(line[1])]
    lines = instruments.as_plain(lines, read) or lines
    for position, (_, row) in enumerate(lines[:-2][:PREVIEW_LINES]):
        if row[0] in ("#1.2", "#1.3") and lines[position + 1][1][0].isdigit():
            return _gct(lines[position:])
    if lines and lines[-1][1][0] in HTSEQ_ROWS and "\t".join(lines[0][1][1:]).isdigit():
        lines.insert(0, (0, ["id", "count"]))  # HTSeq gives its one sample no header.
    lines = lines[_header_position(lines, headers) :]
    if len(lines) < 2:
        raise InputError("there is no table here: it needs a header and at least one row.")
    if ragged:
        lines = [(number, row + [""] * (len(lines[0][1]) - len(row))) for number, row in lines]
    return Contents(_without_totals(_rectangle(lines)))


def _gct(lines: list[Line]) -> Contents:
    """The second line counts rows, columns, and in version 1.3 those that describe the others."""
    sizes = [int(cell) for cell in lines[1][1] if cell.isdigit()] + [0] * 4
    table = _rectangle(lines[2:])
    if not sizes[3]:
        return Contents(table)
    if (repeated := table.columns[table.columns.duplicated()]).size:
        raise InputError(
            f"{format_names(repeated.unique())}: each column of a GCT file needs its own name."
        )
    about = table.iloc[: sizes[3]].set_index(table.columns[0]).iloc[:, sizes[2] :].T
    return Contents(
        table.iloc[sizes[3] :].reset_index(drop=True), about.reset_index(names="sample")
    )


def _header_position(lines: list[Line], headers: Collection[str]) -> int:
    rows = [row for _, row in lines[:PREVIEW_LINES]]
    for position, row in enumerate(rows):
        if any(normalise_header(cell) in headers for cell in row):
            return position
    reach = [max(place for place, cell in enumerate(row, 1) if cell) for row in rows]
    for position, row in enumerate(rows):
        wide = 2 * reach[position] > max(reach) and sum(map(bool, row)) > 1
        if wide or all(is_number(cell) for cell in row if cell):
            return position - (position > 0 and _spans(rows[position - 1], row))
    return 0


def _spans(above: list[str], header: list[str]) -> bool:
    """Whether merged cells above the header, such as WT and KO, tell its repeats apart."""
    starts = [place for place, cell in enumerate(above) if cell and place]
    if len(above) != len(header) or len(starts) < 2:
        return False
    return bool(header[starts[1]]) and header[starts[1]] in header[starts[0] : starts[1]]


def _rectangle(lines: list[Line]) -> pd.DataFrame:
    (_, header), *body = lines
    width = len(header)
    longer = mode(len(row) for _, row in body or lines) == width + 1
    if longer and any(row[width:] > [""] for _, row in body):
        header, width = ["", *header], width + 1  # R gives the row names no header.
    named = max(place for place, cell in enumerate(header, 1) if cell)
    for number, row in body:
        if len(row) < named or any(row[width:]):
            raise InputError(
                f"line {number} has {len(row)} cells, but the header has {width}. Give every row "
                f"a cell for each column, or remove the line: {format_names(row[:1])}. If the cells are "
                f"split wrongly, give {option('sep')}."
            )
        if len(row) != width:
            row[:] = (row + [""] * width)[:width]
    table = pd.DataFrame([row for _, row in body], columns=header, dtype=object)
    return table.loc[:, [bool(name) or table.iloc[:, at].any() for at, name in enumerate(header)]]


def _without_totals(table: pd.DataFrame) -> pd.DataFrame:
    """A last row that is named as a total, and is the sum of the last column of numbers."""
    if len(table) > 2 and normalise_header(table.iat[-1, 0]) in TOTALS:
        with suppress(InputError):
            last = max((at for at, cell in enumerate(table.iloc[-1]) if is_number(cell)), default=0)
            *parts, total = as_numbers(table.iloc[:, [last]])[:, 0]
            if np.isclose(np.nansum(parts), total, rtol=1e-3):
                log.info("Left out the last row, which holds totals.")
                return table.iloc[:-1]
    return table
