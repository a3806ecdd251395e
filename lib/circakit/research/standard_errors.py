"""Means with their standard errors, as the pairs of columns `name` and `name_se` in the tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from circakit.stats.arrays import Array


def means_with_se(measures: Mapping[str, Any] | pd.DataFrame) -> dict[str, Any]:
    """Give the mean and standard error of each measure (an array or a Series), ignoring NaN."""
    row: dict[str, Any] = {}
    for name, values in measures.items():
        series = pd.Series(values)
        row[str(name)] = series.mean()
        row[f"{name}_se"] = series.sem()
    return row


def share_with_se(name: str, outcomes: Array) -> dict[str, float]:
    """Give the share of the boolean `outcomes` that are true, and its binomial standard error."""
    return {name: outcomes.mean(), f"{name}_se": outcomes.std() / np.sqrt(len(outcomes))}


def group_means_with_se(groups: DataFrameGroupBy) -> pd.DataFrame:
    """Give the mean and standard error of every column, with a row for each group."""
    return groups.mean().join(groups.sem().add_suffix("_se"))
