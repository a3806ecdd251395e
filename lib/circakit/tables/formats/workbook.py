"""Reading an Excel workbook's cells as text."""

import io
import logging
import warnings
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import islice
from typing import Any
from zipfile import BadZipFile, ZipFile

from circakit.errors import InputError, format_names, option
from circakit.tables.formats.lines import Line

log = logging.getLogger(__name__)

PREVIEW_ROWS = 100
# A few cells, scattered over a worksheet, can span a table that would fill the memory.
MOST_CELLS = 50_000_000
# Excel shows a time past 24 h as a day in January 1900, which it counts from here.
DAY_ZERO = datetime(1899, 12, 31)


def unpacked_size(data: bytes) -> int:
    """Return the bytes that a workbook, which is a zip archive, would take once unpacked."""
    try:
        return sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist())
    except BadZipFile as error:
        raise _not_a_workbook() from error


def read_worksheet(data: bytes, name: str | None) -> list[Line]:
    """Read the worksheet of this name, or else the first visible one that holds a table.

    Rows and columns that are wholly empty are left out.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About styles and extensions, which hold no values.
        sheet = _choose_worksheet(_open_worksheets(data, computed=False), name)
        rows = dict(_filled_rows(sheet))
        if any(_is_formula(cell) for row in rows.values() for cell in row.values()):
            computed = _choose_worksheet(_open_worksheets(data, computed=True), sheet.title)
            formulas, rows = rows, dict(_filled_rows(computed))
            _warn_of_lost_cells(formulas, rows)
    columns = sorted(set().union(*rows.values()))
    if len(rows) * len(columns) > MOST_CELLS:
        raise InputError(f"spans more than the limit of {MOST_CELLS:,} cells. Split it by rows.")
    lines = (
        Line(number, [_cell_as_text(row.get(column)).strip() for column in columns])
        for number, row in rows.items()
    )
    return [line for line in lines if any(line.cells)]


def _open_worksheets(data: bytes, *, computed: bool) -> list[Any]:
    """Open the worksheets, with either their formulas or the values that were saved for them."""
    from openpyxl import load_workbook

    try:
        sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=computed).worksheets
    except (BadZipFile, KeyError, OSError) as error:
        raise _not_a_workbook() from error
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs record them wrongly.
    return sheets


def _filled_rows(sheet: Any) -> Iterator[tuple[int, dict[int, object]]]:
    """Yield each row's number and its cells by column, from 1, without those that are empty."""
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if row and row.count(None) < len(row):
            yield number, {column: cell for column, cell in enumerate(row, 1) if cell is not None}


def _is_formula(cell: object) -> bool:
    """Recognise a formula: text that starts with =, or one of openpyxl's array formulas."""
    return cell.startswith("=") if isinstance(cell, str) else hasattr(cell, "ref")


def _warn_of_lost_cells(
    formulas: dict[int, dict[int, object]], values: dict[int, dict[int, object]]
) -> None:
    from openpyxl.utils import get_column_letter

    lost = [
        f"{get_column_letter(column)}{number}"
        for number, row in formulas.items()
        for column in row
        if column not in values.get(number, ())
    ]
    if lost:
        log.warning(
            "These formulas were saved without a value, and are gaps: %s. To compute them, open "
            "the workbook in a spreadsheet and save it again.",
            format_names(lost),
        )


def _choose_worksheet(sheets: list[Any], name: str | None) -> Any:
    titles = [sheet.title for sheet in sheets]
    if name is not None:
        if name not in titles:
            raise InputError(f"has no worksheet {name!r}, only {format_names(titles, 12)}.")
        return sheets[titles.index(name)]
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    chosen = next(filter(_holds_table, visible), visible[0])
    if len(sheets) > 1:
        others = format_names(title for title in titles if title != chosen.title)
        log.warning(
            "Read the worksheet %r. For %s, give %s.", chosen.title, others, option("worksheet")
        )
    return chosen


def _holds_table(sheet: Any) -> bool:
    """Tell a table from notes and legends, which have only text, or one cell to a row."""
    n_wide_rows = n_with_numbers = 0
    for row in islice(sheet.iter_rows(values_only=True), PREVIEW_ROWS):
        filled = [_cell_as_text(cell) for cell in row if cell is not None]
        if len(filled) > 1:
            n_wide_rows += 1
            if any(cell.lstrip("-")[:1].isdigit() or _is_formula(cell) for cell in filled):
                n_with_numbers += 1
    return n_wide_rows > 1 and 2 * n_with_numbers >= n_wide_rows


def _cell_as_text(cell: object) -> str:
    """Write a cell as Excel would save it in a CSV file."""
    if isinstance(cell, time):
        cell = datetime.combine(DAY_ZERO, cell)
    if isinstance(cell, datetime) and cell.year <= 1900:
        cell -= DAY_ZERO
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else str(cell).removesuffix(" 00:00:00")


def _not_a_workbook() -> InputError:
    return InputError("is not an Excel workbook. Save it again as .xlsx or CSV.")
