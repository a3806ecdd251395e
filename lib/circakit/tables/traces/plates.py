"""A plate's wells: their names, and the grid in which people write what each one holds."""

import re
from itertools import count, takewhile

import pandas as pd

from circakit.tables import cells

# Rows run from A to Z, then from AA to AF on a plate of 1,536.
_WELL = re.compile(r"(A[A-F]|[A-Z])0?([1-9]|[1-4]\d)", re.IGNORECASE)


def well_position(name: str) -> tuple[int, int] | None:
    """The row and column of a well such as B7 or b07, from 0."""
    if not (match := _WELL.fullmatch(name)):
        return None
    return 26 * (len(match[1]) - 1) + ord(match[1][-1].upper()) - ord("A"), int(match[2]) - 1


def from_grid(table: pd.DataFrame) -> pd.DataFrame | None:
    """`well` and `condition`, if the table has columns numbered in order and rows lettered so."""
    rows = [cells.labels(table), *map(cells.tidied, table.astype(object).fillna("").to_numpy())]
    for top, header in enumerate(rows):
        left = next((at for at, cell in enumerate(header) if at and cell.isdecimal()), None)
        if left is None:
            continue
        numbers = list(map(int, takewhile(str.isdecimal, header[left:])))
        body = list(
            takewhile(
                lambda row: well_position(f"{row[0]}1"), (r[left - 1 :] for r in rows[top + 1 :])
            )
        )
        if body and len(numbers) > 1 and all(map(int.__eq__, numbers, count(numbers[0]))):
            wells = [
                (f"{row[0]}{number}", cell)
                for row in body
                for number, cell in zip(numbers, row[1:], strict=False)
                if cell
            ]
            return pd.DataFrame(wells, columns=["well", "condition"])
    return None
