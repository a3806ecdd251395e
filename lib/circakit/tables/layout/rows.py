"""Tables with a sample in each row: which columns are measurements, and which describe them."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError
from circakit.stats.arrays import Array
from circakit.tables import cells
from circakit.tables.evidence import is_counter
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, is_weight_header
from circakit.tables.samples.names import holds_time

# The rows' names are sought in this many columns at the left, unless a header points to them.
LEADING_COLUMNS = 3
_MEASUREMENT_ROLES = (Role.OTHER, Role.VALUE, Role.CYCLE_THRESHOLD, Role.POSITION)


class SampleRows(NamedTuple):
    """A table whose rows are samples, or single measurements if it is long."""

    table: pd.DataFrame
    is_measurement: Array  # One flag for each column.
    options: ReadOptions

    @property
    def descriptions(self) -> pd.DataFrame:
        """The columns that are not measurements."""
        return self.table.loc[:, ~self.is_measurement]

    def role(self, position: int) -> Role:
        """Return the role of the column at this position."""
        return self.options.role(self.table.columns[position])

    def sample_table(self, sheet_names: Collection[str]) -> pd.DataFrame:
        """Return the columns that describe the rows, led by the rows' names as `sample`."""
        others = self.descriptions
        others = others.loc[:, [not cells.same_header(header, "sample") for header in others]]
        others = others.set_axis(cells.number_repeats(others.columns), axis=1)
        names = pd.Series(self._choose_names(set(sheet_names)), others.index, name="sample")
        return pd.concat([names, others.loc[:, others.columns != ""]], axis=1)

    def _choose_names(self, sheet_names: set[str]) -> list[str]:
        """Prefer names that the sheet lists, then names with times, then unique names."""
        candidates = list(candidate_row_names(self.descriptions, self.options))
        if sheet_names:
            return max(candidates, key=lambda names: len(sheet_names & set(names)), default=[])
        for names in candidates:
            if all(holds_time(name, explicit=True) for name in names):
                return names
        for names in candidates:
            if len(set(names)) == len(names):
                return names
        for header, column in self.descriptions.items():
            if cells.same_header(header, "sample"):
                return cells.clean_labels(column)
        return [f"row {number + 1}" for number in self.table.index]


def find_measurements(table: pd.DataFrame, options: ReadOptions) -> SampleRows:
    """Take columns of numbers for measurements, unless their headers describe the samples."""
    grid = table.to_numpy()
    roles = [options.role(header) for header in table.columns]
    is_numeric = np.array([cells.mostly_numbers(column) for column in grid.T])
    is_measurement = is_numeric & [role in _MEASUREMENT_ROLES for role in roles]
    for position in np.flatnonzero(is_numeric & ~is_measurement):
        if roles[position] in (Role.FEATURE, Role.UNIT):  # `protein` may be an amount, too.
            is_measurement[position] = not cells.are_whole_numbers(grid[:, position])
    for position in np.flatnonzero(is_measurement):
        header = table.columns[position]
        names_features = options.names(header) and roles[position] is Role.FEATURE
        counts_rows = position < LEADING_COLUMNS and is_counter(grid[:, position])
        is_measurement[position] = not names_features and not (
            counts_rows and is_measurement.sum() > 1
        )
    if not is_measurement.any():
        # Then a weight was measured, or CT is a qPCR's threshold and no time.
        ct_is_threshold = Role.FEATURE in roles or roles.count(Role.TIME) > 1
        is_measurement = is_numeric & [
            is_weight_header(header) or (ct_is_threshold and cells.same_header(header, "ct"))
            for header in table.columns
        ]
    if not is_measurement.any():
        raise InputError("the samples are in rows, but no column holds measurements.")
    return SampleRows(table.reset_index(drop=True), is_measurement, options)


def candidate_row_names(table: pd.DataFrame, options: ReadOptions) -> Iterator[list[str]]:
    """Yield the cells of each column that could name the rows, the likeliest first."""
    roles = [options.role(header) for header in table.columns]
    for naming_role in (Role.SAMPLE, Role.SUBJECT):
        for position, role in enumerate(roles):
            if role is naming_role:
                yield cells.clean_labels(table.iloc[:, position])
    for position, role in enumerate(roles[:LEADING_COLUMNS]):
        column = table.iloc[:, position]
        could_name = role not in (Role.SAMPLE, Role.SUBJECT, Role.TIME, Role.FEATURE)
        if could_name and not cells.mostly_numbers(column):
            yield cells.clean_labels(column)
