"""Tables out, as TSV, and back in between the steps of the workflow."""

import re
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from gzip import GzipFile
from typing import Any

import pandas as pd

from circakit.files import PathLike, replacing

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
        for number, part in enumerate(parts):
            text = _shown(part).to_csv(
                sep="\t",
                index=False,
                header=not number,
                float_format=f"%.{digits}g",
                lineterminator="\n",
            )
            file.write(text.encode())


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    shown = table.rename(columns=lambda name: _FORMULA.sub("'", str(name)))
    for name, column in shown.items():
        if pd.api.types.is_bool_dtype(column):
            shown[name] = column.map({True: "true", False: "false"})
        elif not pd.api.types.is_numeric_dtype(column):
            shown[name] = column.astype("string").str.replace(_FORMULA, "'", regex=True)
        elif name == "time_h" and column.max() > 100:
            shown[name] = column.round(6).astype(
                "string"
            )  # Minutes must still differ at hour 1000.
    return shown
