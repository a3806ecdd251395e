"""Sample sheets, and how they are matched to a table's samples."""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.formats.programs import short_name
from circakit.tables.roles import SAMPLE_NAME_HEADERS, Role, header_role, preferred_header

log = logging.getLogger(__name__)

# A count table from GEO may be headed by any of these fields of its samples.
_GEO_NAME_FIELDS = ("sample", "title", "description")


class Sheet(NamedTuple):
    """A table that describes samples, which it names in the column `sample`.

    A user's sheet lists the samples wanted. GEO's covers a whole series, and may list more.
    """

    table: pd.DataFrame
    written_by_user: bool = True

    @property
    def names(self) -> list[str]:
        """The names of the samples."""
        return self.table["sample"].tolist()

    def match_names(self, headers: list[str]) -> "Sheet":
        """Name GEO's samples by the field that matches most of a table's headers."""
        if self.written_by_user:
            return self
        present = {*headers, *map(short_name, headers)}
        fields = [self.table[field] for field in _GEO_NAME_FIELDS if field in self.table]
        best = max(fields, key=lambda names: (names.isin(present) & _is_unique(names)).sum())
        return Sheet(self.table.assign(sample=best)[_is_unique(best)], written_by_user=False)


def tidy_sheet(sheet: pd.DataFrame) -> pd.DataFrame:
    """Put the samples' names first, as `sample`, and keep one row for each sample."""
    has_index = not isinstance(sheet.index, pd.RangeIndex)
    index_holds_names = has_index and (sheet.index.name or sheet.index.dtype.kind not in "iu")
    if index_holds_names and not cells.has_column(sheet, "sample"):
        sheet = sheet.reset_index(names="sample")
    headers = cells.number_repeats(cells.clean_labels(sheet.columns))
    sheet = sheet.set_axis(headers, axis=1).reset_index(drop=True)
    names = cells.get_column(sheet, preferred_header(headers, SAMPLE_NAME_HEADERS))
    sheet = sheet.drop(columns=[names.name, ""], errors="ignore")
    sheet.insert(0, "sample", cells.required_text(names))
    sheet = sheet[~sheet.astype(str).duplicated()]
    if (repeated := sheet["sample"][sheet["sample"].duplicated()]).size:
        raise InputError(
            f"{format_names(repeated)}: listed twice, with different values. Keep one row."
        )
    return sheet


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

    sheet_has_times = Role.TIME in map(header_role, samples.columns)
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


def _is_unique(names: pd.Series) -> pd.Series:
    return ~names.duplicated(keep=False)
