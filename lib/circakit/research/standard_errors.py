"""Means with their standard errors, as the columns `name` and `name_se` that the tables have."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from circakit.stats.arrays import Array


def means_with_se(measures: Mapping[str, Any] | pd.DataFrame) -> dict[str, Any]:
    """Each measure is an array or a Series. Its NaNs count for nothing."""
    row: dict[str, Any] = {}
    for name, values in measures.items():
        own = pd.Series(values)
        row |= {str(name): own.mean(), f"{name}_se": own.sem()}
    return row


def share_with_se(name: str, counted: Array) -> dict[str, float]:
    """With the binomial error."""
    return {name: counted.mean(), f"{name}_se": counted.std() / np.sqrt(len(counted))}


def group_means_with_se(groups: DataFrameGroupBy) -> pd.DataFrame:
    """A row for each group."""
    return groups.mean().join(groups.sem().add_suffix("_se"))
