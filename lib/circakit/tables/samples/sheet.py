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
from circakit.tables.layout.identifiers import distinct
from circakit.tables.roles import Role, header_role

log = logging.getLogger(__name__)

MOST_NAMED = 200
_NAMING = ("sample", "sample_id", "sample_name", "sampleid", "samplename", "samples", "")
_GEO_NAMING = ("sample", "title", "description")


class Sheet(NamedTuple):
    """A user's sheet lists the samples wanted. A file's own covers a series, and may list more."""

    table: pd.DataFrame
    written_by_user: bool = True

    @property
    def names(self) -> list[str]:
        return self.table["sample"].tolist()

    def named_as(self, labels: list[str]) -> "Sheet":
        """A count table's columns may be GEO's accessions, titles or descriptions."""
        if self.written_by_user:
            return self
        present = {*labels, *map(short_name, labels)}
        columns = [self.table[name] for name in _GEO_NAMING if name in self.table]
        best = max(columns, key=lambda names: (names.isin(present) & _once(names)).sum())
        return Sheet(self.table.assign(sample=best)[_once(best)], written_by_user=False)


def tidy_sheet(sheet: pd.DataFrame) -> pd.DataFrame:
    """The whole sheet, led by `sample`, with each sample once."""
    if not isinstance(sheet.index, pd.RangeIndex) and not cells.has_column(sheet, "sample"):
        named = sheet.index.name or sheet.index.dtype.kind not in "iu"
        sheet = sheet.reset_index(names="sample") if named else sheet
    sheet = sheet.set_axis(distinct(pd.Index(cells.labels(sheet))), axis=1).reset_index(drop=True)
    keys = list(map(cells.normalise_header, sheet.columns))
    naming = cells.column(sheet, next((key for key in _NAMING if key in keys), "sample"))
    sheet = sheet.drop(columns=[naming.name, ""], errors="ignore")
    sheet.insert(0, "sample", cells.as_text(naming))
    sheet = sheet[~sheet.astype(str).duplicated()]
    if (repeated := sheet["sample"][sheet["sample"].duplicated()]).size:
        raise InputError(
            f"{format_names(repeated)}: listed twice, with different values. Keep one row."
        )
    return sheet


def joined(study: Study, sheet: Sheet) -> Study:
    """The samples that the sheet lists, in its order. Its columns outrank the table's own."""
    known = pd.Index(sheet.names)
    names = np.array([name if name in known else short_name(name) for name in study.names])
    rows = known.get_indexer(names)
    if (rows < 0).any():
        left_out = format_names(study.names[rows < 0], MOST_NAMED)
        log.warning("Left out these samples, which are not in the sheet: %s.", left_out)
    order = np.argsort(rows, kind="stable")[(rows < 0).sum() :]
    study, listed = study.take(order), sheet.table.iloc[rows[order]].reset_index(drop=True)
    taken = set(map(cells.normalise_header, listed.columns))
    timed = Role.TIME in map(header_role, listed.columns)
    own = [
        name
        for name in study.samples
        if cells.normalise_header(name) not in taken
        and not (timed and header_role(name) is Role.TIME)
    ]
    return replace(study, samples=listed.assign(sample=study.names).join(study.samples[own]))


def check_all_found(sheet: Sheet, studies: list[Study]) -> None:
    names = [name for study in studies for name in study.names]
    present = {*names, *map(short_name, names)}
    absent = [name for name in sheet.names if name not in present]
    if absent and (sheet.written_by_user or len(absent) == len(sheet.names)):
        raise InputError(
            f"the sample sheet lists {format_names(absent)}, but the table's samples are {format_names(names)}. "
            "Make the names agree."
        )
    if absent:
        log.info(
            "The table lacks these samples of the series: %s.", format_names(absent, MOST_NAMED)
        )


def _once(names: pd.Series) -> pd.Series:
    return ~names.duplicated(keep=False)
