"""A plate's wells: their names, and the grid in which people write what each one holds."""

import re
from itertools import pairwise, takewhile

import pandas as pd

from circakit.tables import cells

# Rows run from A to Z, then from AA to AF on a plate of 1,536.
_WELL = re.compile(r"(A[A-F]|[A-Z])0?([1-9]|[1-4]\d)", re.IGNORECASE)


def well_position(name: str) -> tuple[int, int] | None:
    """Return the row and column, from 0, of a well such as B7 or b07; None for any other name."""
    if not (match := _WELL.fullmatch(name)):
        return None
    letters, number = match.groups()
    row = 26 * (len(letters) - 1) + ord(letters[-1].upper()) - ord("A")
    return row, int(number) - 1


def join_rows_and_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Make one column, `well`, of a well's row and its column. If they head the table, one row."""
    headers = list(table.columns)
    if _are_row_and_column(headers[0], str(table.iat[0, 0])):
        pairs = zip(headers[1:], cells.text_or_blank(table.iloc[0, 1:]), strict=True)
        return table[1:].set_axis(["well", *map("".join, pairs)], axis=1).reset_index(drop=True)
    for at, (first, second) in enumerate(pairwise(headers)):
        if _are_row_and_column(first, second) and not cells.has_column(table, "well"):
            letters = cells.text_or_blank(table.iloc[:, at])
            numbers = cells.text_or_blank(cells.infer_numbers(table.iloc[:, at + 1]))
            wells = pd.Series(
                map("".join, zip(letters, numbers, strict=True)), table.index, name="well"
            )
            if any(map(well_position, wells)):
                return pd.concat([table.iloc[:, :at], wells, table.iloc[:, at + 2 :]], axis=1)
    return table


def _are_row_and_column(first: str, second: str) -> bool:
    both = f"{cells.normalise_header(first)} {cells.normalise_header(second)}"
    return bool(re.fullmatch(r"(well_?|plate_?)?row (well_?|plate_?)?col(umn)?", both))


def parse_plate_grid(table: pd.DataFrame) -> pd.DataFrame | None:
    """List a grid's `well` and `condition`. Return None if the table holds no such grid.

    A grid has consecutive numbers above its columns, and letters to the left of its rows.
    """
    rows = [cells.clean_labels(table.columns)]
    rows += [cells.clean_labels(row) for row in table.astype(object).fillna("").to_numpy()]
    for top, header in enumerate(rows):
        left = next((i for i, cell in enumerate(header) if i > 0 and cell.isdecimal()), None)
        if left is None:
            continue
        numbers = [int(cell) for cell in takewhile(str.isdecimal, header[left:])]
        if len(numbers) < 2 or numbers != list(range(numbers[0], numbers[0] + len(numbers))):
            continue
        below = (row[left - 1 :] for row in rows[top + 1 :])
        if lettered := list(takewhile(lambda row: well_position(f"{row[0]}1"), below)):
            wells = [
                (f"{letter}{number}", condition)
                for letter, *conditions in lettered
                for number, condition in zip(numbers, conditions, strict=False)
                if condition
            ]
            return pd.DataFrame(wells, columns=["well", "condition"])
    return None
