"""A time-course table and, optionally, its sample sheet."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from circakit.errors import InputError, some
from circakit.stats.arrays import Array
from circakit.tables import cells
from circakit.tables.headers import holds_time, samples_from_headers
from circakit.tables.sample_rows import from_rows
from circakit.tables.sheet import pooled_columns, pooled_names, tidy_sheet, warn_of_pooling

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Study:
    """Features in rows, and samples in columns in order of time."""

    ids: Array
    samples: Array
    values: Array
    times: Array
    conditions: Array
    condition_order: list[str]
    annotations: pd.DataFrame  # The first few columns of text, such as symbols.


def parse_study(
    table: pd.DataFrame, sheet: pd.DataFrame | None = None, by: str | None = None
) -> Study:
    """`by` names the column that holds the conditions, if that is not `condition`."""
    if table.empty:
        raise InputError("the table is empty.")
    tidy = None if sheet is None else _checked_sheet(sheet, by)
    in_rows = from_rows(table, tidy, by)
    if in_rows:
        table, tidy = in_rows.features, in_rows.sheet
    if by and tidy is None:
        raise InputError(f"--by names a column of the sample sheet. Give one, with {by!r} in it.")
    ids, columns = _split(table, tidy)
    labels = cells.labels(columns)
    samples = samples_from_headers(labels) if tidy is None else _match(tidy, labels)
    ignored = sorted(set(range(len(labels))) - set(samples.position))
    if tidy is None:
        _check_headed(columns, [place for place in ignored if not labels[place]])
    order = list(dict.fromkeys(samples.condition))
    samples = samples.sort_values(["time_h", "position"])
    study = Study(
        ids,
        np.array(labels)[samples.position],
        cells.as_numbers(columns.iloc[:, samples.position], ids),
        samples.time_h.to_numpy(),
        samples.condition.to_numpy(),
        order,
        _annotations(columns, ignored),
    )
    unused = [labels[place] for place in ignored] + (in_rows.ignored if in_rows else [])
    log.info(
        "Read %d features and %d samples%s, at %d times from %g to %g h%s%s.",
        *study.values.shape,
        in_rows.account if in_rows else "",
        len(np.unique(study.times)),
        *study.times[[0, -1]],
        f"; conditions: {some(order)}" if len(order) > 1 else "",
        f"; {'' if in_rows else 'columns '}ignored: {some(unused)}" if unused else "",
    )
    return study


def _annotations(columns: pd.DataFrame, ignored: list[int]) -> pd.DataFrame:
    text = [place for place in ignored[:20] if not cells.mostly_numbers(columns.iloc[:, place])]
    return columns.iloc[:, text[:3]].reset_index(drop=True)


def _checked_sheet(sheet: pd.DataFrame, by: str | None) -> pd.DataFrame:
    tidy = tidy_sheet(sheet, by)
    warn_of_pooling(pooled_columns(sheet, tidy), "the sheet's")
    if groups := pooled_names(tidy):
        log.warning(
            "The samples' names hold the groups %s, which are pooled. To keep them apart, give "
            "the sheet a condition column.",
            some(groups),
        )
    return tidy


def _split(table: pd.DataFrame, sheet: pd.DataFrame | None) -> tuple[Array, pd.DataFrame]:
    if sheet is None and table.columns.equals(pd.RangeIndex(table.shape[1])):
        raise InputError(
            "the columns are only numbered. Name them by time, or give a sample sheet."
        )
    ids, columns = cells.split_ids(table)
    if columns.shape[1] < table.shape[1] and _starts_with_sample(table, sheet):
        return _ids_from_elsewhere(table), table
    return ids, columns


def _starts_with_sample(table: pd.DataFrame, sheet: pd.DataFrame | None) -> bool:
    label = cells.labels(table)[0]
    named = holds_time(label) if sheet is None else label in set(sheet["sample"])
    return named and cells.mostly_numbers(table.iloc[:, 0])


def _ids_from_elsewhere(table: pd.DataFrame) -> Array:
    """The first column of text, or else row numbers."""
    text = (column for _, column in table.items() if not cells.mostly_numbers(column))
    return np.asarray(next(text, range(1, len(table) + 1)))


def _check_headed(columns: pd.DataFrame, unnamed: list[int]) -> None:
    for place in unnamed:
        if cells.mostly_numbers(columns.iloc[:, place]):
            raise InputError(
                f"column {place + 2} has numbers but no header. Merged headers are saved as "
                "blanks: write the time above every replicate."
            )


def _match(sheet: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    if (absent := sheet["sample"][~sheet["sample"].isin(labels)]).size:
        raise InputError(
            f"the sample sheet lists {some(absent)}, but the table's columns are {some(labels)}. "
            "Make the names agree."
        )
    return sheet.merge(pd.DataFrame({"sample": labels, "position": range(len(labels))}))
