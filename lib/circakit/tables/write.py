"""Tables out, as TSV, and back in between the steps of the workflow."""

import re
import sys
from collections.abc import Iterable

import pandas as pd

from circakit.files import PathLike, replacing

# What a spreadsheet would run as a formula. A signed number is not one.
_FORMULA = re.compile(r"^(?=[=+\-@\t\r])(?![-+]\d*\.?\d*$)")


def stack_tables(paths: Iterable[PathLike]) -> pd.DataFrame:
    """Tables that `write_table` wrote, one under another."""
    return pd.concat([pd.read_csv(path, sep="\t") for path in paths], ignore_index=True)


def write_table(table: pd.DataFrame, path: PathLike | None = None, digits: int = 6) -> None:
    """Write to `path`, whole or not at all, or to standard output."""
    shown = table.rename(columns=lambda name: _FORMULA.sub("'", str(name)))
    for name, column in shown.items():
        if pd.api.types.is_bool_dtype(column):
            shown[name] = column.map({True: "true", False: "false"})
        elif not pd.api.types.is_numeric_dtype(column):
            shown[name] = column.astype("string").str.replace(_FORMULA, "'", regex=True)
        elif name == "time_h":
            shown[name] = column.round(6).astype("string")  # Minutes still differ at hour 1000.
    options = {"sep": "\t", "index": False, "float_format": f"%.{digits}g", "lineterminator": "\n"}
    if path is None:
        shown.to_csv(sys.stdout.buffer, **options)
        return
    with replacing(path) as partial:
        zipped = (
            {"method": "gzip", "mtime": 0, "filename": ""} if str(path).endswith(".gz") else None
        )
        with partial.open("wb") as file:
            shown.to_csv(file, compression=zipped, **options)
