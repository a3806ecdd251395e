"""Tables with a sample in each row: which columns are measurements, and which describe them."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError
from circakit.stats.arrays import Array
from circakit.tables import cells
from circakit.tables.layout.identifiers import distinct
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role
from circakit.tables.samples.names import holds_time

NAMING_COLUMNS = 3
_MEASURES = (Role.OTHER, Role.VALUE, Role.CYCLES, Role.POSITION)


class Rows(NamedTuple):
    table: pd.DataFrame
    measured: Array  # Whether each column is a measurement.
    options: ReadOptions

    @property
    def about(self) -> pd.DataFrame:
        return self.table.loc[:, ~self.measured]

    def samples(self, listed: Collection[str]) -> pd.DataFrame:
        """The columns that describe the rows, led by their names."""
        about = self.about.loc[:, [cells.normalise_header(name) != "sample" for name in self.about]]
        about = about.set_axis(distinct(about.columns), axis=1)
        names = pd.Series(self._names(set(listed)), about.index, name="sample")
        return pd.concat([names, about.loc[:, about.columns != ""]], axis=1)

    def _names(self, listed: set[str]) -> list[str]:
        """Those that the sheet lists, that hold times, or that tell the rows apart."""
        columns = list(naming_columns(self.about, self.options))
        if listed:
            return max(columns, key=lambda names: len(listed.intersection(names)), default=[])
        timed = (own for own in columns if all(holds_time(name, in_words=True) for name in own))
        unique = (own for own in columns if len(set(own)) == len(own))
        numbers = [f"row {number + 1}" for number in self.table.index]
        headed = (cells.tidied(own) for name, own in self.about.items() if name == "sample")
        return next(timed, None) or next(unique, None) or next(headed, numbers)


def describe(table: pd.DataFrame, options: ReadOptions) -> Rows:
    """Numbers are measurements, unless their header says that they describe the samples."""
    grid, roles = table.to_numpy(), list(map(options.role, table.columns))
    numeric = np.array([cells.mostly_numbers(column) for column in grid.T])
    measured = numeric & [role in _MEASURES for role in roles]
    for place in np.flatnonzero(numeric & ~measured):
        if roles[place] in (Role.FEATURE, Role.UNIT):  # `protein` may be an amount, too.
            measured[place] = not cells.whole_numbers(grid[:, place])
    if not measured.any():
        # Then it is CT or weight that was measured.
        alone = {"ct"} if Role.FEATURE in roles or roles.count(Role.TIME) > 1 else set()
        measured = numeric & [
            cells.normalise_header(label) in alone or "weight" in label.lower()
            for label in table.columns
        ]
    if not measured.any():
        raise InputError("the samples are in rows, but no column holds measurements.")
    return Rows(table.reset_index(drop=True), measured, options)


def naming_columns(table: pd.DataFrame, options: ReadOptions) -> Iterator[list[str]]:
    """The cells of each column that could name the rows, the likeliest first."""
    roles = list(map(options.role, table.columns))
    headed = [at for kind in (Role.SAMPLE, Role.SUBJECT) for at, r in enumerate(roles) if r is kind]
    for place in dict.fromkeys([*headed, *range(min(NAMING_COLUMNS, len(roles)))]):
        column = table.iloc[:, place]
        text = not cells.mostly_numbers(column)
        if place in headed or (text and roles[place] not in (Role.TIME, Role.FEATURE)):
            yield cells.tidied(column)
