"""A time-course table and, optionally, its sample sheet."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from circakit.arrays import Array
from circakit.errors import InputError, some
from circakit.tables import cells
from circakit.tables.headers import holds_time, samples_from_headers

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


def tidy_sheet(sheet: pd.DataFrame) -> pd.DataFrame:
    """The sheet's `sample`, `time_h` and `condition`, checked."""
    names = cells.as_text(cells.column(sheet, "sample"))
    times = cells.as_numbers(cells.column(sheet, "time_h").to_frame(), names)[:, 0]
    tidy = pd.DataFrame({"sample": names, "time_h": times})
    if cells.has_column(sheet, "condition"):
        conditions = cells.column(sheet, "condition")
        if (conditions.astype(object).fillna("") != "").any():
            tidy["condition"] = cells.as_text(conditions)
            cells.check_spelling(tidy["condition"])
    if (untimed := tidy["sample"][tidy.time_h.isna()]).size:
        raise InputError(f"time_h is empty for {some(untimed)}. Fill it in, or remove the row.")
    tidy = tidy.drop_duplicates()
    if (repeated := tidy["sample"][tidy["sample"].duplicated()]).size:
        raise InputError(f"{some(repeated)}: listed twice, with different values. Keep one row.")
    return tidy


def parse_study(table: pd.DataFrame, sheet: pd.DataFrame | None = None) -> Study:
    ids, columns = cells.split_ids(table)
    if sheet is None and table.columns.equals(pd.RangeIndex(table.shape[1])):
        raise InputError(
            "the columns are only numbered. Name them by time, or give a sample sheet."
        )
    if sheet is not None:
        sheet = tidy_sheet(sheet)
    if columns.shape[1] < table.shape[1] and _starts_with_sample(table, sheet):
        ids, columns = _ids_from_elsewhere(table), table
    labels = cells.labels(columns)
    samples = samples_from_headers(labels) if sheet is None else _match(sheet, labels)
    ignored = sorted(set(range(len(labels))) - set(samples.position))
    if sheet is None:
        _check_headed(columns, [place for place in ignored if not labels[place]])
    order = list(dict.fromkeys(samples.condition))
    samples = samples.sort_values(["time_h", "position"])
    values = cells.as_numbers(columns.iloc[:, samples.position], ids)
    times = samples.time_h.to_numpy()
    log.info(
        "Read %d features and %d samples, at %d times from %g to %g h%s%s.",
        *values.shape,
        len(np.unique(times)),
        times[0],
        times[-1],
        f"; conditions: {some(order)}" if len(order) > 1 else "",
        f"; columns ignored: {some(labels[place] for place in ignored)}" if ignored else "",
    )
    return Study(
        ids, np.array(labels)[samples.position], values, times, samples.condition.to_numpy(), order
    )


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
    if absent := [name for name in sheet["sample"] if name not in labels]:
        raise InputError(
            f"the sample sheet lists {some(absent)}, but the table's columns are {some(labels)}. "
            "Make the names agree."
        )
    samples = sheet.merge(pd.DataFrame({"sample": labels, "position": range(len(labels))}))
    return samples if "condition" in samples else samples.assign(condition="")
