"""Writing tables as TSV, and reading them back between the steps of the workflow."""

import csv
import io
import re
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from gzip import GzipFile
from typing import Any

import numpy as np
import pandas as pd

from circakit.files import PathLike, atomic_write
from circakit.stats.arrays import row_blocks

# The start of text that a spreadsheet would run as a formula. A signed number is not one.
_FORMULA = re.compile(r"^(?=[=+\-@\t\r])(?![-+]\d*\.?\d*$)")


def stack_tables(paths: Iterable[PathLike]) -> pd.DataFrame:
    """Read tables that `write_table` wrote, and put them one under another."""
    return pd.concat([pd.read_csv(path, sep="\t") for path in paths], ignore_index=True)


def write_table(table: pd.DataFrame, path: PathLike | None = None, digits: int = 6) -> None:
    """Write a table as TSV, with `digits` significant digits, to `path` or standard output."""
    write_parts([table], path, digits)


def write_parts(
    parts: Iterable[pd.DataFrame], path: PathLike | None = None, digits: int = 6
) -> None:
    """Write tables with the same columns as one. A file is written whole or not at all."""
    with ExitStack() as stack:
        file: Any = sys.stdout.buffer
        if path:
            partial = stack.enter_context(atomic_write(path))
            file = stack.enter_context(partial.open("wb"))
        if str(path).endswith(".gz"):
            file = stack.enter_context(GzipFile("", "wb", fileobj=file, mtime=0))
        needs_header = True
        for part in parts:
            # The text of a large table takes many times the memory of its numbers.
            for rows in row_blocks(max(len(part), 1), part.shape[1]):
                file.write(_as_tsv(part.iloc[rows], digits, needs_header).encode())
                needs_header = False


def _as_tsv(table: pd.DataFrame, digits: int, with_header: bool) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    if with_header:
        writer.writerow(_FORMULA.sub("'", str(header)) for header in table.columns)
    columns = [_format_column(column, digits) for _, column in table.items()]
    writer.writerows(zip(*columns, strict=True))
    return text.getvalue()


def _format_column(column: pd.Series, digits: int) -> list[str]:
    column = column.infer_objects()
    if pd.api.types.is_bool_dtype(column):
        return column.map({True: "true", False: "false"}).fillna("").tolist()
    if not pd.api.types.is_float_dtype(column):
        text = column.astype("string").fillna("").tolist()
        return [f"'{cell}" if cell and _FORMULA.match(cell) else cell for cell in text]
    if column.name == "time_h" and column.max() > 100:
        digits += 4  # Minutes must still differ at hour 1000.
    # One format for the whole column is much quicker than one for each number.
    numbers = tuple(column.to_numpy(float, na_value=np.nan).tolist())
    return (f"%.{digits}g\n" * len(numbers) % numbers).replace("nan", "").splitlines()
