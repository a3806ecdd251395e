"""The sheet that says what each well holds, as a list or as the plate's grid."""

import logging
import os
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from circakit.errors import InputError, blaming, option, some, wrong_type
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.identifiers import distinct
from circakit.tables.load import Samples, contents_of
from circakit.tables.options import POOLED, Options
from circakit.tables.plates import from_grid, place_of
from circakit.tables.roles import Role, role

log = logging.getLogger(__name__)

_NAMING = ("well", "wells", "well_id", "dish", "file", "id", "trace", "cell", "sample", "name", "")
_ABOUT_DOSE = re.compile(r"(drug|compound|dose|conc(entration)?|sirna|line)(_.*)?")


def with_conditions(study: Study, wells: Samples, by: str | None) -> Study:
    """The traces that the sheet lists, if there is one, each with its `condition`."""
    if wells is None:
        return _with_condition(study, by)
    if not isinstance(wells, pd.DataFrame | str | os.PathLike):
        raise wrong_type("wells", wells, "a DataFrame or the path of a sheet of wells")
    ((_, file, table),) = contents_of(wells, Options(ragged=True))
    with blaming(file):
        return _with_condition(_joined(study, _tidy(table)), by)


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    """Indexed by `_matched` names."""
    grid = from_grid(table)
    sheet = table.set_axis(distinct(table.columns), axis=1) if grid is None else grid
    keys = list(map(cells.key, sheet.columns))
    naming = cells.column(sheet, next((key for key in _NAMING if key in keys), "well"))
    sheet = sheet.drop(columns=[naming.name, ""], errors="ignore")
    sheet = sheet.assign(well=cells.as_text(naming))
    sheet = sheet[~sheet.astype(str).duplicated()]
    sheet.index = pd.Index(map(_matched, sheet["well"]))
    if (repeated := sheet["well"][sheet.index.duplicated()]).size:
        raise InputError(f"{some(repeated)}: listed twice, with different values. Keep one row.")
    return sheet


def _matched(name: str) -> str:
    """A01 is A1, and the dish wt_1 has the file wt_1_Raw.csv."""
    return str(place_of(name) or re.sub(r"(_Raw)?(\.csv)?$", "", name))


def _joined(study: Study, sheet: pd.DataFrame) -> Study:
    """Several plates may share one layout, so a trace is sought by its well as well as its id."""
    by_id, by_well = (
        sheet.index.get_indexer(list(map(_matched, study.features[name])))
        for name in ("id", "well")
    )
    rows = np.where(by_id >= 0, by_id, by_well)
    absent = sheet["well"][~np.isin(np.arange(len(sheet)), rows)]
    # A layout may cover more of the plate than was recorded.
    if (rows < 0).all() or not all(map(place_of, absent)):
        raise InputError(
            f"the sheet lists {some(absent)}, but the traces are {some(study.ids)}. "
            "Make the names agree."
        )
    if len(absent):
        log.warning("These wells of the sheet have no trace: %s.", some(absent, 20))
    if not (listed := rows >= 0).all():
        log.warning(
            "Left out these traces, which are not in the sheet: %s.", some(study.ids[~listed], 20)
        )
    features = study.features[listed].reset_index(drop=True)
    added = sheet.iloc[rows[listed]].drop(columns=["well", "id"], errors="ignore")
    outranked = {"condition", *map(cells.key, added.columns)} if added.shape[1] else set()
    features = features.loc[:, [cells.key(name) not in outranked for name in features]]
    return replace(
        study, values=study.values[listed], features=features.join(added.reset_index(drop=True))
    )


def _with_condition(study: Study, by: str | None) -> Study:
    """`by`, `condition`, or else the columns such as `genotype`, `drug` and `dose` together."""
    features = study.features
    others = [name for name in features if name not in ("id", "well")]
    grouping = [n for n in others if role(n) is Role.GROUP or _ABOUT_DOSE.fullmatch(cells.key(n))]
    if by == POOLED and not cells.has_column(features, POOLED):
        names, grouping = [], []
    elif by:
        names = [by] if cells.has_column(features, cells.key(by)) else by.split(",")
        if not all(cells.has_column(features, cells.key(name)) for name in names):
            raise InputError(
                f"{option('by')} names a column of the sheet ({option('wells')}), but there is no "
                f"{by!r}" + (f" among {some(others, 20)}." if others else ".")
            )
    elif cells.has_column(features, "condition"):
        names = ["condition"]
    elif names := grouping or others * (len(others) == 1):
        log.info("The conditions are those of %s.", some(names))
    elif others:
        log.warning(
            "The traces are one group. To split them by %s, give %s.", some(others), option("by")
        )
    parts = [
        cells.tidied(cells.column(features, cells.key(n)).astype(object).fillna("")) for n in names
    ]
    labels = [" ".join(filter(None, own)) for own in zip(*parts, strict=True)] or [""] * len(
        features
    )
    if any(labels) and not all(labels):
        raise InputError(
            f"{some(study.ids[np.array(labels) == ''])} have no {names[0]}. Fill it in, or take "
            "them off the sheet."
        )
    cells.check_spelling(labels)
    if pooled := [n for n in grouping if features[n].groupby(np.array(labels)).nunique().max() > 1]:
        both = option("by", ",".join([*names, *pooled]))
        log.warning("The groups in %s are pooled. %s keeps them apart.", some(pooled), both)
    kept = features.loc[:, [cells.key(name) != "condition" for name in features]]
    return replace(study, features=kept.assign(condition=labels))
