"""The sheet that says what each well holds, as a list or as the plate's grid."""

import logging
import os
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option, prefix_errors, wrong_type
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.layout.identifiers import distinct
from circakit.tables.load import Samples, contents_of
from circakit.tables.options import POOLED, ReadOptions
from circakit.tables.roles import Role, header_role
from circakit.tables.traces.plates import from_grid, well_position

log = logging.getLogger(__name__)

_NAMING = ("well", "wells", "well_id", "dish", "file", "id", "trace", "cell", "sample", "name", "")
_ABOUT_DOSE = re.compile(r"(drug|compound|dose|conc(entration)?|sirna|line)(_.*)?")


def with_conditions(study: Study, wells: Samples, by: str | None) -> Study:
    """The traces that the sheet lists, if there is one, each with its `condition`."""
    if wells is None:
        return _with_condition(study, by)
    if not isinstance(wells, pd.DataFrame | str | os.PathLike):
        raise wrong_type("wells", wells, "a DataFrame or the path of a sheet of wells")
    ((_, file, table),) = contents_of(wells, ReadOptions(ragged=True))
    with prefix_errors(file):
        return _with_condition(_joined(study, _tidy(table)), by)


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    """Indexed by `_matched` names."""
    grid = from_grid(table)
    sheet = table.set_axis(distinct(table.columns), axis=1) if grid is None else grid
    keys = list(map(cells.normalise_header, sheet.columns))
    naming = cells.column(sheet, next((key for key in _NAMING if key in keys), "well"))
    sheet = sheet.drop(columns=[naming.name, ""], errors="ignore")
    sheet = sheet.assign(well=cells.as_text(naming))
    sheet = sheet[~sheet.astype(str).duplicated()]
    sheet.index = pd.Index(map(_matched, sheet["well"]))
    if (repeated := sheet["well"][sheet.index.duplicated()]).size:
        raise InputError(
            f"{format_names(repeated)}: listed twice, with different values. Keep one row."
        )
    return sheet


def _matched(name: str) -> str:
    """A01 is A1, and the dish wt_1 has the file wt_1_Raw.csv."""
    return str(well_position(name) or re.sub(r"(_Raw)?(\.csv)?$", "", name))


def _joined(study: Study, sheet: pd.DataFrame) -> Study:
    """Several plates may share one layout, so a trace is sought by its well as well as its id."""
    by_id, by_well = (
        sheet.index.get_indexer(list(map(_matched, study.features[name])))
        for name in ("id", "well")
    )
    rows = np.where(by_id >= 0, by_id, by_well)
    absent = sheet["well"][~np.isin(np.arange(len(sheet)), rows)]
    # A layout may cover more of the plate than was recorded.
    if (rows < 0).all() or not all(map(well_position, absent)):
        raise InputError(
            f"the sheet lists {format_names(absent)}, but the traces are {format_names(study.ids)}. "
            "Make the names agree."
        )
    if len(absent):
        log.warning("These wells of the sheet have no trace: %s.", format_names(absent, 20))
    if not (listed := rows >= 0).all():
        log.warning(
            "Left out these traces, which are not in the sheet: %s.",
            format_names(study.ids[~listed], 20),
        )
    features = study.features[listed].reset_index(drop=True)
    added = sheet.iloc[rows[listed]].drop(columns=["well", "id"], errors="ignore")
    outranked = (
        {"condition", *map(cells.normalise_header, added.columns)} if added.shape[1] else set()
    )
    features = features.loc[:, [cells.normalise_header(name) not in outranked for name in features]]
    return replace(
        study, values=study.values[listed], features=features.join(added.reset_index(drop=True))
    )


def _with_condition(study: Study, by: str | None) -> Study:
    """`by`, `condition`, or else the columns such as `genotype`, `drug` and `dose` together."""
    features = study.features
    others = [name for name in features if name not in ("id", "well")]
    grouping = [
        n
        for n in others
        if header_role(n) is Role.GROUP or _ABOUT_DOSE.fullmatch(cells.normalise_header(n))
    ]
    if by == POOLED and not cells.has_column(features, POOLED):
        names, grouping = [], []
    elif by:
        names = [by] if cells.has_column(features, cells.normalise_header(by)) else by.split(",")
        if not all(cells.has_column(features, cells.normalise_header(name)) for name in names):
            raise InputError(
                f"{option('by')} names a column of the sheet ({option('wells')}), but there is no "
                f"{by!r}" + (f" among {format_names(others, 20)}." if others else ".")
            )
    elif cells.has_column(features, "condition"):
        names = ["condition"]
    elif names := grouping or others * (len(others) == 1):
        log.info("The conditions are those of %s.", format_names(names))
    elif others:
        log.warning(
            "The traces are one group. To split them by %s, give %s.",
            format_names(others),
            option("by"),
        )
    parts = [
        cells.tidied(cells.column(features, cells.normalise_header(n)).astype(object).fillna(""))
        for n in names
    ]
    labels = [" ".join(filter(None, own)) for own in zip(*parts, strict=True)] or [""] * len(
        features
    )
    if any(labels) and not all(labels):
        raise InputError(
            f"{format_names(study.ids[np.array(labels) == ''])} have no {names[0]}. Fill it in, or take "
            "them off the sheet."
        )
    cells.check_spelling(labels)
    if pooled := [n for n in grouping if features[n].groupby(np.array(labels)).nunique().max() > 1]:
        both = option("by", ",".join([*names, *pooled]))
        log.warning("The groups in %s are pooled. %s keeps them apart.", format_names(pooled), both)
    kept = features.loc[:, [cells.normalise_header(name) != "condition" for name in features]]
    return replace(study, features=kept.assign(condition=labels))
