"""Tables out, as TSV, and back in between the steps of the workflow."""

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

from circakit.files import PathLike, replacing
from circakit.stats.arrays import row_blocks

# What a spreadsheet would run as a formula. A signed number is not one.
_FORMULA = re.compile(r"^(?=[=+\-@\t\r])(?![-+]\d*\.?\d*$)")


def stack_tables(paths: Iterable[PathLike]) -> pd.DataFrame:
    """Tables that `write_table` wrote, one under another."""
    return pd.concat([pd.read_csv(path, sep="\t") for path in paths], ignore_index=True)


def write_table(table: pd.DataFrame, path: PathLike | None = None, digits: int = 6) -> None:
    write_parts([table], path, digits)


def write_parts(
    parts: Iterable[pd.DataFrame], path: PathLike | None = None, digits: int = 6
) -> None:
    """Tables with the same columns, as one: to `path`, whole or not at all, or standard output."""
    with ExitStack() as stack:
        file: Any = (
            stack.enter_context(stack.enter_context(replacing(path)).open("wb"))
            if path
            else sys.stdout.buffer
        )
        if str(path).endswith(".gz"):
            file = stack.enter_context(GzipFile("", "wb", fileobj=file, mtime=0))
        # In blocks, since the text of a large table takes many times the memory of its numbers.
        blocks = (
            part.iloc[rows]
            for part in parts
            for rows in row_blocks(max(len(part), 1), part.shape[1])
        )
        for number, part in enumerate(blocks):
            text = io.StringIO()
            writer = csv.writer(text, delimiter="\t", lineterminator="\n")
            if not number:
                writer.writerow(_FORMULA.sub("'", str(name)) for name in part.columns)
            writer.writerows(zip(*(_shown(own, digits) for _, own in part.items()), strict=True))
            file.write(text.getvalue().encode())


def _shown(column: pd.Series, digits: int) -> list[str]:
    column = column.infer_objects()
    if pd.api.types.is_bool_dtype(column):
        return column.map({True: "true", False: "false"}).fillna("").tolist()
    if not pd.api.types.is_float_dtype(column):
        text = column.astype("string").fillna("").tolist()
        return [f"'{cell}" if cell and _FORMULA.match(cell) else cell for cell in text]
    # Minutes must still differ at hour 1000.
    form = f"%.{digits + 4 if column.name == 'time_h' and column.max() > 100 else digits}g"
    return [form % x if x == x else "" for x in column.to_numpy(float, na_value=np.nan).tolist()]
