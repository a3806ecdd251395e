"""Bare arrays as the table and the sample sheet that the commands take."""

from typing import Any

import pandas as pd

from circakit.stats.arrays import Array


def numbered_study(
    values: Array, times: Array, **sheet_columns: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Make a table of `values` (rows, samples) and its sheet, with made-up names for both axes."""
    samples = [f"s{number}" for number in range(len(times))]
    ids = [f"g{number}" for number in range(len(values))]
    table = pd.DataFrame(values, index=ids, columns=samples)
    return table, pd.DataFrame({"sample": samples, "time_h": times, **sheet_columns})
