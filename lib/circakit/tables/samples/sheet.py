"""Sample sheets, and how they are matched to a table's samples."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, prefix_errors
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.formats.programs import short_name
from circakit.tables.roles import (
    SAMPLE_NAME_HEADERS,
    Role,
    header_role,
    is_batch_or_sex_header,
    is_stamp_header,
    preferred_header,
)

log = logging.getLogger(__name__)


class Sheet(NamedTuple):
    """A table that describes samples. Once matched to a table, it names them in `sample`.

    A user's sheet lists the samples wanted. GEO's covers a whole series, and may list more.
    """

    table: pd.DataFrame
    written_by_user: bool = True
    path: str = ""  # For messages.

    @property
    def names(self) -> list[str]:
        """The names of the samples."""
        return self.table["sample"].tolist()

    @property
    def possible_names(self) -> set[str]:
        """The cells that could name a sample, since no other in their column is the same."""
        return {name for _, column in self.table.items() for name in _unique_labels(column)}

    def match_names(self, names: Collection[str]) -> "Sheet":
        """Name the samples by whichever column holds most of a table's `names`."""
        with prefix_errors(self.path):
            present = {*names, *map(short_name, names)}
            column = find_name_column(self.table, present, SAMPLE_NAME_HEADERS)
            if not self.written_by_user:
                table = self.table.assign(sample=column)[~column.duplicated(keep=False)]
                return self._replace(table=table)
            table = self.table.drop(columns=[column.name, ""], errors="ignore")
            table = table.rename(columns={"sample": "sample_name"})
            table.insert(0, "sample", cells.required_text(column))
            return self._replace(table=list_once(_without_details_of_runs(table), "sample"))


def _without_details_of_runs(sheet: pd.DataFrame) -> pd.DataFrame:
    """Drop the columns that only tell one sample's rows apart, as its lanes' files do."""
    if sheet["sample"].is_unique:
        return sheet
    varies = sheet.astype(str).groupby("sample").nunique().max() > 1
    details = [
        header
        for header in varies.index[varies]
        if header_role(header) in (Role.OTHER, Role.COVARIATE)
        and not is_batch_or_sex_header(header)
    ]
    if details:
        log.warning("Left out the sheet's %s, which differ within a sample.", format_names(details))
    return sheet.drop(columns=details)


def list_once(sheet: pd.DataFrame, header: str, key: Callable[[str], str] = str) -> pd.DataFrame:
    """Drop rows that repeat others, and refuse a name under `header` whose rows then differ."""
    sheet = sheet[~sheet.astype(str).duplicated()]
    if (repeated := sheet[header][sheet[header].map(key).duplicated()]).size:
        raise InputError(
            f"{format_names(repeated)}: listed twice, with different values. Keep one row."
        )
    return sheet


def tidy_sheet(sheet: pd.DataFrame) -> pd.DataFrame:
    """Give a sheet distinct headers of text, and make an index of names its column `sample`."""
    has_index = not isinstance(sheet.index, pd.RangeIndex)
    index_holds_names = has_index and (sheet.index.name or sheet.index.dtype.kind not in "iu")
    if index_holds_names and not cells.has_column(sheet, "sample"):
        sheet = sheet.reset_index(names="sample")
    headers = cells.number_repeats(cells.clean_labels(sheet.columns))
    return sheet.set_axis(headers, axis=1).reset_index(drop=True)


def find_name_column(
    sheet: pd.DataFrame,
    names: Collection[str],
    usual_headers: Sequence[str],
    key: Callable[[str], str] = str,
) -> pd.Series:
    """Return the column of a sheet that holds most of `names`, which are compared by their `key`.

    A column with one of `usual_headers` wins a tie, and is taken if no column holds any.
    """
    keys = set(map(key, names))
    usual = preferred_header(sheet.columns, usual_headers)

    def merit(column: pd.Series) -> tuple[int, bool]:
        is_usual = cells.same_header(column.name, usual)
        labels = cells.text_or_blank(column) if is_usual else _unique_labels(column)
        return len(keys.intersection(map(key, filter(None, labels)))), is_usual

    best = max((column for _, column in sheet.items()), key=merit, default=None)
    if best is None or not any(merit(best)):
        raise InputError(
            f"none of the sheet's columns, {format_names(sheet.columns)}, holds the table's names. "
            f"Put them in one named {usual!r}."
        )
    return best


def join_sheet(study: Study, sheet: Sheet) -> Study:
    """Keep the samples that the sheet lists, in its order. Its columns replace the table's."""
    listed = pd.Index(sheet.names)
    names = np.array([name if name in listed else short_name(name) for name in study.names])
    sheet_rows = listed.get_indexer(names)
    unlisted = sheet_rows < 0
    if unlisted.any():
        left_out = format_names(study.names[unlisted])
        log.warning("Left out these samples, which are not in the sheet: %s.", left_out)
    order = np.argsort(sheet_rows, kind="stable")[unlisted.sum() :]
    study = study.take(order)
    samples = sheet.table.iloc[sheet_rows[order]].reset_index(drop=True)

    sheet_has_times = any(
        header_role(header) is Role.TIME and not is_stamp_header(header) for header in samples
    )
    kept = [
        header
        for header in study.samples
        if not cells.has_column(samples, header)
        and not (sheet_has_times and header_role(header) is Role.TIME)
    ]
    return replace(study, samples=samples.assign(sample=study.names).join(study.samples[kept]))


def check_all_found(sheet: Sheet, studies: list[Study]) -> None:
    """Refuse a user's sheet that lists a sample which no table has. GEO's need only overlap."""
    names = [name for study in studies for name in study.names]
    present = {*names, *map(short_name, names)}
    absent = [name for name in sheet.names if name not in present]
    if absent and (sheet.written_by_user or len(absent) == len(sheet.names)):
        raise InputError(
            f"the sample sheet lists {format_names(absent)}, but the table's samples are "
            f"{format_names(names)}. Make the names agree."
        )
    if absent:
        log.info("The table lacks these samples of the series: %s.", format_names(absent))


def _unique_labels(column: pd.Series) -> list[str]:
    labels = pd.Series(cells.text_or_blank(column), dtype=object)
    return labels[~labels.duplicated(keep=False) & (labels != "")].tolist()
