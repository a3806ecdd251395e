"""From the user's tables and sample sheet to a Study.

Each table goes through these steps:

1. `sources.py` and `formats/` open it as a DataFrame of cells.
2. `layout/header_rows.py` merges a header of several rows into one.
3. `layout/arrange.py` finds the samples, the features and the values.
4. `samples/sheet.py` joins the sample sheet to the samples.
5. `samples/design.py` gives each sample its time and condition.

`layout/merge.py` then puts several tables side by side. Recordings are read by `traces/`.
"""

import logging
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option, prefix_errors, wrong_type
from circakit.files import PathLike
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.formats import programs, qpcr
from circakit.tables.formats.text import read_file
from circakit.tables.layout.arrange import arrange_table
from circakit.tables.layout.header_rows import merge_header_rows
from circakit.tables.layout.merge import merge_studies
from circakit.tables.layout.rows import candidate_row_names
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, header_role, symbol_header
from circakit.tables.samples.design import add_times_and_conditions, sample_hours, time_column
from circakit.tables.samples.names import ask_for_sheet, holds_time
from circakit.tables.samples.sheet import Sheet, check_all_found, join_sheet, tidy_sheet
from circakit.tables.sources import (
    check_options_apply,
    has_default_columns,
    name_sources,
    open_study,
    open_table,
    path_of,
)

log = logging.getLogger(__name__)

Table: TypeAlias = pd.DataFrame | PathLike | Study | Any  # Also AnnData, a list or a dict.
Samples: TypeAlias = pd.DataFrame | PathLike | None


class _LoadedTable(NamedTuple):
    """One of the user's tables, before its samples have times and conditions."""

    study: Study
    declared: bool  # Whether the user has described its samples, so that nothing is to be guessed.
    sheet: Sheet | None = None  # The sample sheet, under the names that this table uses.
    note: str = ""  # To be said once, however many tables it is true of.


def load_study(table: Table, samples: Samples, options: ReadOptions) -> Study:
    """Read one or more tables, and their sample sheet if there is one, as a Study.

    If `options.timed`, the samples have `time_h` and `condition`, and are in order of time.
    """
    sheet = _load_sheet(samples)
    sources = name_sources(table, sheet.possible_names if sheet else ())
    with prefix_errors(file_names(table)):
        check_options_apply(sources.values(), options)
    tables = _load_tables(sources, sheet, options)
    several = len(tables) > 1

    studies = {}
    for name, loaded in tables.items():
        condition = name if several else ""
        if options.timed:
            with prefix_errors(path_of(samples) or path_of(sources.get(name))):
                studies[name] = _add_design(loaded, condition, options)
        else:
            studies[name] = _set_default_condition(loaded.study, condition)
    with prefix_errors(file_names(table)):
        study = merge_studies(studies) if several else next(iter(studies.values()))
        if options.lights_on is not None and not options.timed:
            _check_lights_on(study, options)

    if options.timed:
        conditions = [name for part in studies.values() for name in part.condition_order]
        study = _sort_samples(study, list(dict.fromkeys(conditions)))
        _log_design(study)
    return _mark_symbol_column(study)


def _check_lights_on(study: Study, options: ReadOptions) -> None:
    """Refuse `lights_on` for samples that need no times, unless they have some off a clock."""
    if time_column(study.samples) is None and not all(map(holds_time, study.names)):
        raise InputError(f"the samples have no times. Leave {option('lights_on')} out.")
    sample_hours(study.samples, options)


def _mark_symbol_column(study: Study) -> Study:
    """Record which column of the features has gene symbols, unless the study says so already."""
    if study.symbol_column in study.features:
        return study
    header = symbol_header(study.features.columns)
    return study if header == study.symbol_column else replace(study, symbol_column=header)


def file_names(table: Table) -> str:
    """List the tables' files, for a message. This is empty text for a table in memory."""
    paths = [path_of(source) for source in name_sources(table).values()]
    return ", ".join(filter(None, paths))


def _load_sheet(samples: Samples) -> Sheet | None:
    if samples is None:
        return None
    if isinstance(samples, pd.DataFrame):
        return Sheet(tidy_sheet(samples))
    if not path_of(samples):
        raise wrong_type("samples", samples, "a DataFrame or the path of a sample sheet")
    with prefix_errors(path_of(samples)):
        table, file_sheet, _ = read_file(samples, ["sample", "time_h"])
        if file_sheet is not None:
            return Sheet(file_sheet, written_by_user=False)
        return Sheet(tidy_sheet(table), path=path_of(samples))


def _load_tables(
    sources: dict[str, Any], sheet: Sheet | None, options: ReadOptions
) -> dict[str, _LoadedTable]:
    """Load each table. Files that each hold one sample, as HTSeq's do, become one table."""
    tables = {}
    for name, source in sources.items():
        with prefix_errors(path_of(source)):
            tables[name] = _load_table(source, name if len(sources) > 1 else "", sheet, options)
    for note in dict.fromkeys(loaded.note for loaded in tables.values() if loaded.note):
        log.info("%s", note)
    studies = {name: loaded.study for name, loaded in tables.items()}
    with prefix_errors(file_names(sources)):
        if matched_sheet := next(iter(tables.values())).sheet:
            check_all_found(matched_sheet, list(studies.values()))
        if len(tables) > 1 and all(len(study.samples) == 1 for study in studies.values()):
            declared = all(loaded.declared for loaded in tables.values())
            return {"": _LoadedTable(merge_studies(studies), declared)}
    return tables


def _load_table(source: Any, name: str, sheet: Sheet | None, options: ReadOptions) -> _LoadedTable:
    """Load a table and join the sheet to it. `name` is empty unless it is one of several."""
    study = open_study(source, options)
    note = ""
    if study is None:
        study, sheet, note = _load_plain_table(source, name, sheet, options)
        declared = False
    else:
        if not study.values.size or np.isinf(study.values).any():
            raise InputError("the values are empty, or some are infinite. Use NaN for a gap.")
        if sheet:
            sheet = sheet.match_names(cells.clean_labels(study.names))
        declared = any(header_role(str(header)) is Role.TIME for header in study.samples.columns)
    if sheet:
        return _LoadedTable(join_sheet(study, sheet), sheet.written_by_user, sheet, note)
    return _LoadedTable(study, declared, note=note)


def _load_plain_table(
    source: Any, name: str, sheet: Sheet | None, options: ReadOptions
) -> tuple[Study, Sheet | None, str]:
    """Arrange a file or a DataFrame as a Study, and match the sheet to its samples' names."""
    if options.timed and not sheet and has_default_columns(source):
        raise ask_for_sheet("the columns are only numbered, not named by time", ["0", "1"])
    table, file_sheet, options = open_table(source, options)
    table = merge_header_rows(table, sheet.possible_names if sheet else ())
    if one_sample := programs.find_one_sample(table, options, several=bool(name)):
        if not name:
            raise InputError("this file holds one sample. Give all the samples' files together.")
        table = one_sample.table.set_axis([one_sample.table.columns[0], name], axis=1)
        options = replace(options, value=None, layout="columns")

    sheet_names = []
    if sheet:
        row_names = (label for labels in candidate_row_names(table, options) for label in labels)
        sheet = sheet.match_names({*table.columns, *row_names})
        sheet_names = sheet.names
    elif file_sheet is not None:
        sheet_names = file_sheet["sample"].tolist()

    measurements = programs.drop_bookkeeping(table, sheet_names, options)
    if qpcr.is_table_of_wells(table):
        options = replace(options, value=None)  # It has chosen among the thresholds already.
    study = arrange_table(measurements, sheet_names, options)
    if one_sample:
        study = replace(study, scale=one_sample.scale)
    if programs.is_maxquant(table):
        study = replace(study, zeros="missing")
    if file_sheet is not None:
        if "time_h" in file_sheet and file_sheet["time_h"].isna().all():
            file_sheet = file_sheet.drop(columns="time_h")
        study = join_sheet(study, Sheet(file_sheet))
    return study, sheet, one_sample.note if one_sample else ""


def _add_design(loaded: _LoadedTable, table_name: str, options: ReadOptions) -> Study:
    """Give the samples times and conditions. A `table_name` becomes part of each condition's."""
    study = loaded.study
    by_feature = options.by and header_role(options.by) is Role.FEATURE
    if by_feature and not cells.has_column(study.samples, str(options.by)):
        # `by="gene"` in a long table: each feature is analysed apart in any case.
        options = replace(options, by=None)
    samples = add_times_and_conditions(study.samples, options, declared=loaded.declared)
    user_chose = options.by or (loaded.declared and cells.has_column(study.samples, "condition"))
    if table_name and not (user_chose and (samples["condition"] != "").any()):
        samples["condition"] = samples["condition"].cat.rename_categories(
            lambda condition: f"{table_name}_{condition}" if condition else table_name
        )
    return replace(study, samples=samples)


def _set_default_condition(study: Study, table_name: str) -> Study:
    """Make one of several tables a condition, unless its samples have conditions already."""
    if not table_name or cells.has_column(study.samples, "condition"):
        return study
    return replace(study, samples=study.samples.assign(condition=table_name))


def _sort_samples(study: Study, condition_order: list[str]) -> Study:
    """Sort the samples by time, keeping the conditions' order in an ordered Categorical."""
    conditions = pd.Categorical(study.conditions, condition_order, ordered=True)
    study = replace(study, samples=study.samples.assign(condition=conditions))
    return study.take(np.argsort(study.times, kind="stable"))


def _log_design(study: Study) -> None:
    conditions = study.condition_order
    log.info(
        "Read %d features and %d samples, at %d times from %g to %g h%s.",
        len(study.features),
        len(study.samples),
        len(np.unique(study.times)),
        study.times[0],
        study.times[-1],
        f"; conditions: {format_names(conditions)}" if len(conditions) > 1 else "",
    )
