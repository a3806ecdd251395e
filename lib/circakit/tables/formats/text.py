"""Reading a file as a table of text: its compression, encoding, separator and format."""

import csv
import gzip
import io
import os
import sys
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from bs4 import UnicodeDammit

from circakit.errors import InputError, format_names, option, prefix_errors, wrong_type
from circakit.files import PathLike
from circakit.tables.cells import MISSING, is_number
from circakit.tables.formats import instruments, series_matrix, workbook
from circakit.tables.formats.lines import (
    PREVIEW_LINES,
    Line,
    drop_total_row,
    find_header,
    lines_to_table,
)
from circakit.tables.formats.programs import HTSEQ_ROWS, geo_sample_sheet

LARGEST_FILE_MB = 250
# Where two give rows of one width, the earlier wins: 1,5;2,5 is two numbers.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}


class FileContents(NamedTuple):
    """A file's table, and the sample sheet that a GEO or GCT file carries within it."""

    table: pd.DataFrame
    samples: pd.DataFrame | None = None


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
    plate_read: str | None = None,
) -> FileContents:
    """Read delimited text or a workbook, with every cell as text.

    A line that holds one of `headers` is taken for the header. If `ragged`, rows may stop short.
    `plate_read` names one of several reads in a plate reader's export.
    """
    data = _read_bytes(Path(path))
    lines: Iterable[Line]
    if Path(path).name.lower().removesuffix(".gz").endswith(".xlsx"):
        _check_size(workbook.unpacked_size(data))
        rows = workbook.read_worksheet(data, worksheet)
        lines = (Line(number, row) for number, row in enumerate(rows, 1))
    else:
        text = _decode(data)
        source = io.StringIO(text, newline=None)
        if text[:8].lower() in ("!series_", "!sample_"):
            return _read_series_matrix(source)
        separator = _guess_separator(source) if sep is None else _parse_separator(sep)
        lines = _split_lines(source, separator)
    filled = [line for line in lines if any(line.cells)]
    return _parse_lines(instruments.extract_traces(filled, plate_read) or filled, headers, ragged)


def restore_first_row(table: pd.DataFrame) -> pd.DataFrame:
    """Give a bare matrix back its first row of numbers, which was taken for a header.

    A header that counts the columns, from 0 or from 1, is a true one, and stays.
    """
    header = list(table.columns)
    numberings = [[str(start + i) for i in range(len(header))] for start in (0, 1)]
    if header in numberings or not all(is_number(cell) or cell in MISSING for cell in header):
        return table
    return pd.DataFrame([header, *table.to_numpy().tolist()])


def _read_bytes(path: Path) -> bytes:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else opener(path, "rb") as file:
            data = file.read(LARGEST_FILE_MB * 10**6 + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}.") from error
    _check_size(len(data))
    return data


def _check_size(n_bytes: int) -> None:
    if n_bytes > LARGEST_FILE_MB * 10**6:
        raise InputError(f"holds more than the limit of {LARGEST_FILE_MB} MB. Split it by rows.")


def _decode(data: bytes) -> str:
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError("is not text. Save it as CSV, TSV or .xlsx; a gzipped file ends in .gz.")
    return text


def _parse_separator(sep: str) -> str:
    separator = SEPARATORS.get(sep, sep.replace(r"\t", "\t"))
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"{option('sep')} takes one character, or: {', '.join(SEPARATORS)}.")
    return separator


def _guess_separator(source: io.StringIO) -> str:
    """Choose the separator that gives the most rows of one width."""
    preview = [line[:100_000] for line in islice(filter(str.strip, source), PREVIEW_LINES)]
    source.seek(0)

    def score(separator: str) -> tuple[int, bool]:
        rows = csv.reader(preview, delimiter=separator, skipinitialspace=True)
        # A line that the preview has cut short is as wide as any other such line.
        widths = Counter(min(len(row), 1000) for row in rows if len(row) > 1)
        # R's header is one cell short, so one such line counts with the rest.
        agreeing = max((n + min(widths[width - 1], 1) for width, n in widths.items()), default=0)
        if separator == " ":
            # Names have spaces too, so a space wins only where the others split few lines.
            return min(agreeing, len(preview) // 2), False
        return agreeing, True

    return max(SEPARATORS.values(), key=score)


def _split_lines(text_lines: Iterable[str], separator: str) -> Iterator[Line]:
    reader = csv.reader(text_lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield Line(reader.line_num, list(map(str.strip, row)))
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}. Is a quote left open?") from error


def _read_series_matrix(source: io.StringIO) -> FileContents:
    try:
        samples = geo_sample_sheet(series_matrix.read_header(source))
    except ValueError as error:
        raise InputError(f"starts as a GEO series matrix does, but {error}.") from error
    lines = list(_split_lines(series_matrix.table_lines(source), "\t"))
    if series_matrix.TABLE_END not in source.getvalue()[-1000:].lower():
        raise InputError("this GEO series matrix is cut short. Download it again.")
    return FileContents(lines_to_table(lines) if len(lines) > 1 else pd.DataFrame(), samples)


def _parse_lines(lines: list[Line], headers: Collection[str], ragged: bool) -> FileContents:
    """Make a table of lines that are not empty, whether they are GCT, HTSeq's or plain."""
    for position, line in enumerate(lines[:-2][:PREVIEW_LINES]):
        if line.cells[0] in ("#1.2", "#1.3") and lines[position + 1].cells[0].isdigit():
            return _parse_gct(lines[position:])
    if lines and lines[-1].cells[0] in HTSEQ_ROWS and "\t".join(lines[0].cells[1:]).isdigit():
        lines = [Line(0, ["id", "count"]), *lines]  # HTSeq gives its one sample no header.
    lines = lines[find_header(lines, headers) :]
    if len(lines) < 2:
        raise InputError("there is no table here: it needs a header and at least one row.")
    if ragged:
        width = len(lines[0].cells)
        lines = [Line(number, row + [""] * (width - len(row))) for number, row in lines]
    return FileContents(drop_total_row(lines_to_table(lines)))


def _parse_gct(lines: list[Line]) -> FileContents:
    """Parse a GCT file: a line with its version, a line of sizes, and the table.

    The sizes count the rows and the columns. In version 1.3 they go on to count the columns that
    describe the features, and the rows that describe the samples.
    """
    sizes = [int(cell) for cell in lines[1].cells if cell.isdigit()]
    table = lines_to_table(lines[2:])
    if len(sizes) < 4 or sizes[3] == 0:
        return FileContents(table)
    n_feature_fields, n_sample_fields = sizes[2:4]
    if (repeated := table.columns[table.columns.duplicated()]).size:
        raise InputError(
            f"{format_names(repeated.unique())}: each column of a GCT file needs its own name."
        )
    sheet = table.iloc[:n_sample_fields].set_index(table.columns[0]).iloc[:, n_feature_fields:].T
    values = table.iloc[n_sample_fields:].reset_index(drop=True)
    return FileContents(values, sheet.reset_index(names="sample"))
