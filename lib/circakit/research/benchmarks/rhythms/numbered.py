"""Bare arrays as the table and the sample sheet that the commands take."""

from typing import Any

import pandas as pd

from circakit.stats.arrays import Array


def numbered_study(
    values: Array, times: Array, **columns: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`columns` are further columns of the sheet."""
    names = [f"s{number}" for number in range(len(times))]
    table = pd.DataFrame(values, [f"g{row}" for row in range(len(values))], names)
    return table, pd.DataFrame({"sample": names, "time_h": times, **columns})
