"""Each trace's condition, from a sheet that lists the wells or draws the plate's grid."""

import logging
import os
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option, prefix_errors, wrong_type
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.formats.text import read_file
from circakit.tables.load import Samples
from circakit.tables.options import POOLED, ReadOptions
from circakit.tables.roles import TRACE_NAME_HEADERS, is_treatment_header
from circakit.tables.samples.sheet import find_name_column, list_once
from circakit.tables.sources import open_table, path_of
from circakit.tables.traces.plates import join_rows_and_columns, parse_plate_grid, well_position

log = logging.getLogger(__name__)


def add_trace_conditions(study: Study, wells: Samples, by: str | None) -> Study:
    """Give each trace its `condition`. If there is a sheet, keep only the traces that it lists."""
    if wells is None:
        return _assign_conditions(study, by, declared=False)
    if not isinstance(wells, pd.DataFrame | str | os.PathLike):
        raise wrong_type("wells", wells, "a DataFrame or the path of a sheet of wells")
    with prefix_errors(path_of(wells)):
        table = read_file(wells, ragged=True).table if path_of(wells) else wells
        sheet = _tidy_well_sheet(open_table(table, ReadOptions())[0], study)
        return _assign_conditions(_join_well_sheet(study, sheet), by, declared=True)


def _tidy_well_sheet(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Return one row for each well, named in the column `well` and indexed by `_well_key`."""
    sheet = parse_plate_grid(table)
    if sheet is None:
        sheet = join_rows_and_columns(table.set_axis(cells.number_repeats(table.columns), axis=1))
    traces = {*study.features["id"], *study.features["well"]}
    names = find_name_column(sheet, traces, TRACE_NAME_HEADERS, _well_key)
    sheet = sheet.drop(columns=[names.name, ""], errors="ignore").assign(
        well=cells.required_text(names)
    )
    sheet = list_once(sheet, "well", _well_key)
    return sheet.set_axis(sheet["well"].map(_well_key).tolist())


def _well_key(name: str) -> str:
    """Make names match where they should: A01 is A1, and the dish wt_1 is wt_1_Raw.csv."""
    return str(well_position(name) or re.sub(r"(_Raw)?(\.csv)?$", "", name))


def _join_well_sheet(study: Study, sheet: pd.DataFrame) -> Study:
    """Keep the traces that the sheet lists, and add its columns to their features."""
    # Several plates may share one layout, so a trace is sought by its well as well as its id.
    by_id = sheet.index.get_indexer([_well_key(name) for name in study.features["id"]])
    by_well = sheet.index.get_indexer([_well_key(name) for name in study.features["well"]])
    sheet_rows = np.where(by_id >= 0, by_id, by_well)
    is_listed = sheet_rows >= 0
    absent = sheet["well"][~np.isin(np.arange(len(sheet)), sheet_rows)]
    # A layout may cover more of the plate than was recorded, but any other name is a mistake.
    if not is_listed.any() or not all(map(well_position, absent)):
        raise InputError(
            f"the sheet lists {format_names(absent)}, but the traces are "
            f"{format_names(study.ids)}. Make the names agree."
        )
    if len(absent):
        log.warning("These wells of the sheet have no trace: %s.", format_names(absent))
    if not is_listed.all():
        left_out = format_names(study.ids[~is_listed])
        log.warning("Left out these traces, which are not in the sheet: %s.", left_out)

    features = study.features[is_listed].reset_index(drop=True)
    added = sheet.iloc[sheet_rows[is_listed]].drop(columns=["well", "id"], errors="ignore")
    if len(added.columns):
        features = _drop_columns(features, ["condition", *added.columns])
    features = features.join(added.reset_index(drop=True))
    return replace(study, values=study.values[is_listed], features=features)


def _assign_conditions(study: Study, by: str | None, *, declared: bool) -> Study:
    """Join the columns that make up the conditions into one, as in "LiCl 10"."""
    features = study.features
    if by == POOLED and not cells.has_column(features, POOLED):
        return _set_conditions(study, [""] * len(features))
    headers = _choose_condition_columns(features, by, declared=declared)
    conditions = [""] * len(features)
    if headers:
        columns = [cells.text_or_blank(cells.get_column(features, header)) for header in headers]
        conditions = [" ".join(filter(None, parts)) for parts in zip(*columns, strict=True)]
    if any(conditions) and not all(conditions):
        raise InputError(
            f"{format_names(study.ids[np.array(conditions) == ''])} have no {headers[0]}. "
            "Fill it in, or take them off the sheet."
        )
    cells.check_spelling(conditions)
    pooled = [
        header
        for header in filter(is_treatment_header, features.columns)
        if features[header].groupby(np.array(conditions)).nunique().max() > 1
    ]
    if pooled:
        cure = option("by", ",".join([*headers, *pooled]))
        log.warning("The groups in %s are pooled. %s keeps them apart.", format_names(pooled), cure)
    return _set_conditions(study, conditions)


def _choose_condition_columns(
    features: pd.DataFrame, by: str | None, *, declared: bool
) -> list[str]:
    """Choose `by`, `condition`, or else the columns such as `genotype`, `drug` and `dose`.

    A lone column of any name will do if a sheet has `declared` it, or if it puts traces together.
    """
    described_by = [header for header in features if header not in ("id", "well")]
    if by:
        headers = [by] if cells.has_column(features, by) else by.split(",")
        if not all(cells.has_column(features, header) for header in headers):
            among = f" among {format_names(described_by, 12)}" if described_by else ""
            raise InputError(
                f"{option('by')} names a column of the sheet ({option('wells')}), but there is no "
                f"{by!r}{among}."
            )
        return headers
    if cells.has_column(features, "condition"):
        return ["condition"]
    headers = described_by
    if len(headers) != 1 or not (declared or 1 < features[headers[0]].nunique() < len(features)):
        headers = list(filter(is_treatment_header, headers))
    if headers:
        log.info("Took the conditions from %s.", format_names(headers))
    elif described_by:
        log.warning(
            "The traces are one group. To split them by %s, give %s.",
            format_names(described_by),
            option("by"),
        )
    return headers


def _set_conditions(study: Study, conditions: list[str]) -> Study:
    features = _drop_columns(study.features, ["condition"])
    return replace(study, features=features.assign(condition=conditions))


def _drop_columns(table: pd.DataFrame, headers: list[str]) -> pd.DataFrame:
    dropped = set(map(cells.normalise_header, headers))
    return table.loc[:, [cells.normalise_header(header) not in dropped for header in table]]
