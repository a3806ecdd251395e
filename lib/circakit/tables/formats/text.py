"""Reading a file as a table of text: its compression, encoding, separator and format."""

import codecs
import csv
import gzip
import io
import logging
import os
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from circakit.errors import InputError, format_names, option, prefix_errors, wrong_type
from circakit.files import PathLike
from circakit.tables.cells import MISSING, is_number, mostly_numbers, same_header
from circakit.tables.formats import bulk, programs, series_matrix, workbook
from circakit.tables.formats.blocks import Block, find_block
from circakit.tables.formats.lines import (
    LONGEST_PREAMBLE,
    PREVIEW_CELLS,
    PREVIEW_LINES,
    Line,
    drop_total_row,
    find_header,
    lines_to_table,
)

log = logging.getLogger(__name__)

LARGEST_FILE_MB = 250
# Where two give rows of one width, the earlier wins: 1,5;2,5 is two numbers.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
# A large file's table is first sought in this many lines at its start, and at its end.
FIRST_LINES, LAST_LINES = LONGEST_PREAMBLE + PREVIEW_LINES, 100


class FileContents(NamedTuple):
    """A file's table, and the sample sheet that a GEO or GCT file carries within it."""

    table: pd.DataFrame
    samples: pd.DataFrame | None = None
    chosen_by_title: bool = False  # Whether `value` named one of the file's tables, and no column.


class _Text(NamedTuple):
    """A text file's lines, not yet split into cells."""

    lines: list[str]
    separator: str


def read_table(
    path: PathLike, *, sep: str | None = None, worksheet: str | None = None
) -> pd.DataFrame:
    r"""Read a file as the commands do, with its cells as text.

    Parameters
    ----------
    path : path
        Delimited text or .xlsx, gzipped or not; `-` is standard input. Titles, settings and a
        footer are skipped, and repeated headers are kept.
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
        return read_measurements(path, sep=sep, worksheet=worksheet).table


def read_measurements(
    path: PathLike,
    *,
    sep: str | None = None,
    worksheet: str | None = None,
    value: str | None = None,
    ragged: bool = False,
    keep_text: Callable[[str], bool] = lambda _: True,
) -> FileContents:
    """Read a table of measurements from among a file's other lines.

    `value` chooses among several tables, by title or by a column. If `ragged`, rows may stop short.
    Cells are text, but a large table's numbers are converted under any header that `keep_text`
    does not claim.
    """
    source = _open(path, sep, worksheet)
    if isinstance(source, _Text) and (found := _read_large_table(source, value, keep_text)):
        block, table = found
    else:
        lines = _as_lines(source)
        if isinstance(lines, FileContents):
            return lines
        block = find_block(programs.tidy_lines(lines), value)
        advice = f" If the cells are split wrongly, give {option('sep')}."
        table = lines_to_table(
            block.lines, ragged=ragged, advice="" if is_workbook(path) else advice
        )
    if block.note:
        log.warning("%s", block.note)
    by_title = value is not None and same_header(block.title, value) and not block.has_column(value)
    return FileContents(drop_total_row(table), chosen_by_title=by_title)


def read_file(
    path: PathLike, headers: Collection[str] = (), *, ragged: bool = False
) -> FileContents:
    """Read a list, such as a sample sheet. A line that holds one of `headers` is its header."""
    lines = _as_lines(_open(path, None, None))
    if isinstance(lines, FileContents):
        return lines
    return FileContents(lines_to_table(lines[find_header(lines, headers) :], ragged=ragged))


def read_text_lines(path: PathLike) -> list[str]:
    """Read the lines of a text file, gzipped or not, in any of the usual encodings."""
    data = _read_bytes(Path(path))
    return io.TextIOWrapper(io.BytesIO(data), _encoding(data), errors="replace").readlines()


def is_workbook(path: PathLike) -> bool:
    """Say whether a file is named as an Excel workbook is."""
    return Path(path).name.lower().removesuffix(".gz").endswith(".xlsx")


def restore_first_row(table: pd.DataFrame) -> pd.DataFrame:
    """Give a bare matrix back its first row of numbers, which was taken for a header.

    A header that counts the columns, from 0 or from 1, is a true one, and stays.
    """
    header = list(table.columns)
    numberings = [[str(start + i) for i in range(len(header))] for start in (0, 1)]
    are_values = all(is_number(cell) or cell in MISSING for cell in header)
    if header in numberings or not are_values or not mostly_numbers(table.iloc[:, 0]):
        return table
    return pd.DataFrame([header, *table.to_numpy().tolist()])


def _open(
    path: PathLike, sep: str | None, worksheet: str | None
) -> _Text | list[Line] | FileContents:
    """Return a text file's lines, a workbook's rows, or the contents of a GEO series matrix."""
    if is_workbook(path):
        data = _read_bytes(Path(path))
        _check_size(workbook.unpacked_size(data))
        return workbook.read_worksheet(data, worksheet)
    lines = read_text_lines(path)
    if lines and lines[0][:8].lower() in ("!series_", "!sample_"):
        return _read_series_matrix(lines)
    return _Text(lines, _guess_separator(lines) if sep is None else _parse_separator(sep))


def _as_lines(source: _Text | list[Line] | FileContents) -> list[Line] | FileContents:
    """Return a file's lines that are not empty, or its contents if its format settles them."""
    lines = _split_lines(*source) if isinstance(source, _Text) else source
    if isinstance(lines, FileContents):
        return lines
    if not lines:
        raise InputError("there is no table here: the file is empty.")
    start = _gct_start(lines)
    return lines if start is None else _parse_gct(lines[start:])


def _read_large_table(
    text: _Text, value: str | None, keep_text: Callable[[str], bool]
) -> tuple[Block, pd.DataFrame] | None:
    """Read a table that runs from a file's first lines to its last, if its rows are all plain."""
    n_before_last = len(text.lines) - LAST_LINES
    if n_before_last <= FIRST_LINES:
        return None
    with suppress(InputError):  # A fault is named once every line has been read.
        first = _split_lines(text.lines[:FIRST_LINES], text.separator)
        last = _split_lines(text.lines[n_before_last:], text.separator, n_before_last)
        if first and _gct_start(first) is None:
            block = find_block(programs.tidy_lines(first + last), value)
            if block.lines[0].number < FIRST_LINES <= n_before_last < block.lines[-1].number:
                table = bulk.read_rows(*text, block.lines, keep_text)
                return None if table is None else (block, table)
    return None


@contextmanager
def _cells_of_any_size() -> Iterator[None]:
    """Lift the csv module's limit, which a gene's list of exons can pass."""
    previous = csv.field_size_limit(LARGEST_FILE_MB * 10**6)
    try:
        yield
    finally:
        csv.field_size_limit(previous)


def _read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise InputError(f"is a folder. Name the files or the samples' folders in it: {path / '*'}")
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


def _encoding(data: bytes) -> str:
    """Go by a byte-order mark, or else take UTF-8 if the bytes allow it, or else Windows' own."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in data:
        raise InputError("is not text. Save it as CSV, TSV or .xlsx; a gzipped file ends in .gz.")
    try:
        data.decode()
    except UnicodeDecodeError:
        return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "windows-1252"
    return "utf-8-sig"


def _parse_separator(sep: str) -> str:
    separator = SEPARATORS.get(sep, sep.replace(r"\t", "\t"))
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"{option('sep')} takes one character, or: {', '.join(SEPARATORS)}.")
    return separator


@_cells_of_any_size()
def _guess_separator(text_lines: list[str]) -> str:
    """Choose the separator that gives the most rows of one width."""
    filled = filter(str.strip, text_lines)
    first = list(islice(filled, PREVIEW_LINES))
    # The first lines may all be settings. The longest of those that follow are the table's.
    longest = sorted(islice(filled, LONGEST_PREAMBLE), key=len)[-PREVIEW_LINES:]
    preview = [line[:100_000] for line in first + longest]

    # A line weighs as its digits do, so that a table outweighs any number of notes.
    weights = [1 + sum(map(str.isdigit, line[:200])) for line in preview]

    def score(separator: str) -> tuple[float, bool]:
        rows = csv.reader(preview, delimiter=separator, skipinitialspace=True)
        by_width: defaultdict[int, float] = defaultdict(float)
        for row in rows:
            if len(row) > 1:
                # The comma in "March 1, 2021" splits every row too, but sets no number apart.
                share = 1 if any(map(is_number, row[:PREVIEW_CELLS])) else 0.75
                # A line that the preview has cut short is as wide as any other such line.
                by_width[min(len(row), 1000)] += share * weights[rows.line_num - 1]
        # R's header is one cell short, so one such line counts with the rest.
        agreeing = max(
            (
                weight + min(by_width.get(width - 1, 0), weights[0])
                for width, weight in by_width.items()
            ),
            default=0,
        )
        if separator == " ":
            # Names have spaces too, so a space wins only where the others split few lines.
            return min(agreeing, sum(weights) // 2), False
        return agreeing, True

    return max(SEPARATORS.values(), key=score)


@_cells_of_any_size()
def _split_lines(text_lines: list[str], separator: str, n_above: int = 0) -> list[Line]:
    """Split the lines that are not empty, and refuse a stray quote that would hide some."""
    lines = []
    reader = csv.reader(text_lines, delimiter=separator, skipinitialspace=True)
    start = 0
    for row in reader:
        stop = reader.line_num
        # A quoted cell may run over several lines, but those are not each a whole row.
        ends = (text_lines[start], text_lines[stop - 1]) if stop > start + 1 else ()
        if ends and all(line.count(separator) >= max(len(row) - 1, 1) for line in ends):
            raise InputError(
                f"line {start + 1} opens a quote that runs on to line {stop}, and would make those "
                "rows one cell. Remove the quote."
            )
        if any(row := list(map(str.strip, row))):
            lines.append(Line(n_above + start + 1, row))
        start = stop
    return lines


def _read_series_matrix(text_lines: list[str]) -> FileContents:
    source = iter(text_lines)
    try:
        samples = programs.geo_sample_sheet(series_matrix.read_header(source))
    except ValueError as error:
        raise InputError(f"starts as a GEO series matrix does, but {error}.") from error
    lines = _split_lines(list(series_matrix.table_lines(source)), "\t")
    if series_matrix.TABLE_END not in "".join(text_lines[-100:]).lower():
        raise InputError("this GEO series matrix is cut short. Download it again.")
    return FileContents(lines_to_table(lines) if len(lines) > 1 else pd.DataFrame(), samples)


def _gct_start(lines: list[Line]) -> int | None:
    """Return the position of a GCT file's line with its version, or None for any other file."""
    for position, line in enumerate(lines[: min(len(lines) - 2, PREVIEW_LINES)]):
        if line.cells[0] in ("#1.2", "#1.3") and lines[position + 1].cells[0].isdigit():
            return position
    return None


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
