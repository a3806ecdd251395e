"""`Study`, the form into which every command's input is read."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, wrong_type
from circakit.stats.arrays import Array


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Measurements, with a table of their samples and a table of their features.

    `read_study` makes one from a file, a DataFrame or an AnnData. Every command takes one.

    Parameters
    ----------
    values : array of shape (features, samples)
        NaN where a value is missing.
    samples : DataFrame
        A row for each sample, named by the column `sample` or else by the index. `time_h` and
        `condition` are used if they are there, and every other column is kept.
    features : DataFrame
        A row for each feature, named by the column `id` or else by the index.
    scale, zeros : str, default "auto"
        What the source says of its values, as a column headed Ct does. A command's own `scale`
        and `zeros` outrank these.
    symbol_column : str, optional
        The column of `features` that has gene symbols. `read_study` and the commands find it by
        its header.

    Examples
    --------
    >>> samples = pd.DataFrame({"time_h": [0, 6, 12], "batch": [1, 2, 1]}, index=["a", "b", "c"])
    >>> circakit.Study([[5.1, 6.3, 4.9]], samples, pd.DataFrame(index=["Per2"]))
    <Study of 1 features and 3 samples; of the samples: 'sample', 'time_h', 'batch'>
    """

    values: Array
    samples: pd.DataFrame
    features: pd.DataFrame
    scale: str = "auto"
    zeros: str = "auto"
    symbol_column: str | None = None

    def __post_init__(self) -> None:
        try:
            values = np.array(self.values, dtype=float)
        except (TypeError, ValueError) as error:
            raise wrong_type("values", self.values, "an array of numbers") from error
        # R's NA is a signalling NaN, which numpy's fmax and fmin do not skip.
        values[np.isnan(values)] = np.nan
        object.__setattr__(self, "values", values)
        for field, name_column in (("samples", "sample"), ("features", "id")):
            table = getattr(self, field)
            if not isinstance(table, pd.DataFrame):
                raise wrong_type(field, table, "a DataFrame")
            if name_column not in table:
                table = table.set_axis(table.index.to_flat_index()).reset_index(names=name_column)
            object.__setattr__(self, field, table.reset_index(drop=True))
        shape = (len(self.features), len(self.samples))
        if self.values.shape != shape:
            raise InputError(
                f"the values must be features by samples, {shape}, but are {self.values.shape}."
            )

    def __repr__(self) -> str:
        features, samples = self.values.shape
        return (
            f"<Study of {features:,} features and {samples:,} samples; "
            f"of the samples: {format_names(self.samples.columns, 8)}>"
        )

    @property
    def ids(self) -> Array:
        """The features' identifiers."""
        return self.features["id"].to_numpy()

    @property
    def titles(self) -> Array:
        """What to call each feature in a figure: its symbol, or else its identifier."""
        ids = self.features["id"].astype(str)
        column = self.symbol_column if self.symbol_column in self.features else "id"
        symbols = self.features[column].astype("string").fillna("")
        return symbols.where(~symbols.isin(["", "NA"]), ids).to_numpy(str)

    @property
    def names(self) -> Array:
        """The samples' names."""
        return self.samples["sample"].to_numpy(str)

    @property
    def times(self) -> Array:
        """Each sample's time, in hours."""
        return self.samples["time_h"].to_numpy(float)

    @property
    def conditions(self) -> Array:
        """Each sample's condition, which is empty text if the study has only one."""
        return self.samples["condition"].to_numpy(object)

    @property
    def condition_order(self) -> list[str]:
        """The conditions, in the order of an ordered Categorical, or else of first appearance."""
        column = self.samples["condition"]
        ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered
        return list((column.sort_values() if ordered else column).unique())

    @property
    def indicators(self) -> Array:
        """A matrix (conditions, samples) that is 1 where the sample is in the condition, else 0."""
        return np.array([self.conditions == name for name in self.condition_order], dtype=float)

    def take(self, samples: Array) -> Self:
        """Return a study of only these samples, given as positions or as a mask."""
        return replace(self, values=self.values[:, samples], samples=self.samples.iloc[samples])
