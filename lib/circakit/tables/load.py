"""From whatever the user has to a Study."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option, prefix_errors, wrong_type
from circakit.files import PathLike
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.formats import programs
from circakit.tables.formats.anndata import from_anndata, is_anndata, read_h5ad
from circakit.tables.formats.text import read_file, with_header_as_row
from circakit.tables.layout.arrange import arrange
from circakit.tables.layout.header_rows import with_one_header
from circakit.tables.layout.several import names_of, side_by_side
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, header_role
from circakit.tables.samples.design import add_times_and_conditions
from circakit.tables.samples.names import ask_for_sheet
from circakit.tables.samples.sheet import Sheet, check_all_found, joined, tidy_sheet

log = logging.getLogger(__name__)

Table: TypeAlias = pd.DataFrame | PathLike | Study | Any  # Also AnnData, a list or a dict.
Samples: TypeAlias = pd.DataFrame | PathLike | None


class _Part(NamedTuple):
    study: Study
    declared: bool  # Whether the user has described its samples.


def load_study(table: Table, samples: Samples, options: ReadOptions) -> Study:
    """If `options.timed`, the samples have `time_h` and `condition`, and are in order of time."""
    sheet, tables = _sheet(samples), _named(table)
    parts, sheets = {}, []
    for name, own in tables.items():
        with prefix_errors(_file(own)):
            parts[name], listing = _part(own, name if len(tables) > 1 else None, sheet, options)
            sheets += [listing] if listing else []
    with prefix_errors(file_names(table)):
        if sheets:
            check_all_found(sheets[0], [part.study for part in parts.values()])
        if len(parts) > 1 and all(len(part.study.samples) == 1 for part in parts.values()):
            merged = side_by_side({name: part.study for name, part in parts.items()})
            parts = {"": _Part(merged, all(part.declared for part in parts.values()))}
    if not options.timed:
        named = {
            name: _of_table(p.study, name if len(parts) > 1 else "") for name, p in parts.items()
        }
        return _together(named, table)
    studies = {}
    for name, part in parts.items():
        with prefix_errors(_file(samples) or _file(tables.get(name))):
            studies[name] = _designed(part, name if len(parts) > 1 else "", options)
    study = _together(studies, table)
    order = list(dict.fromkeys(name for own in studies.values() for name in own.condition_order))
    conditions = pd.Categorical(study.conditions, order, ordered=True)
    study = replace(study, samples=study.samples.assign(condition=conditions))
    study = study.take(np.argsort(study.times, kind="stable"))
    log.info(
        "Read %d features and %d samples, at %d times from %g to %g h%s.",
        *study.values.shape,
        len(np.unique(study.times)),
        *study.times[[0, -1]],
        f"; conditions: {format_names(order)}" if len(order) > 1 else "",
    )
    return study


def contents_of(
    table: Table, options: ReadOptions
) -> Iterator[tuple[str, str, pd.DataFrame | Study]]:
    """Each table's name, its file, and what it holds, before its layout is decided."""
    for name, own in _named(table).items():
        with prefix_errors(_file(own)):
            if is_anndata(own):
                held = from_anndata(own, options)
            elif Path(_file(own)).suffix.lower() == ".h5ad":
                held = read_h5ad(_file(own), options)
            else:
                held = own if isinstance(own, Study) else _frame(own, options)[0]
        yield name, _file(own), held


def file_names(table: Table) -> str:
    """The files' names, for messages; empty for a table in memory."""
    return ", ".join(filter(None, map(_file, _named(table).values())))


def _file(table: object) -> str:
    return os.fspath(table) if isinstance(table, str | os.PathLike) else ""


def _named(table: Table) -> dict[str, Any]:
    if isinstance(table, Mapping) and table:
        return {str(name): own for name, own in table.items()}
    if isinstance(table, Sequence) and not _file(table) and table and all(map(_file, table)):
        return dict(zip(names_of(table), table, strict=True))
    return {"": table}


def _sheet(samples: Samples) -> Sheet | None:
    if samples is None:
        return None
    if not (_file(samples) or isinstance(samples, pd.DataFrame)):
        raise wrong_type("samples", samples, "a DataFrame or the path of a sample sheet")
    with prefix_errors(_file(samples)):
        if isinstance(samples, pd.DataFrame):
            return Sheet(tidy_sheet(samples))
        table, own = read_file(samples, ["sample", "time_h"])
        return Sheet(tidy_sheet(table)) if own is None else Sheet(own, written_by_user=False)


def _part(
    table: Table, name: str | None, sheet: Sheet | None, options: ReadOptions
) -> tuple[_Part, Sheet | None]:
    """`name` is given if the table is one of several. Also gives the sheet as it was matched."""
    if is_anndata(table):
        table = from_anndata(table, options)
    elif Path(_file(table)).suffix.lower() == ".h5ad":
        table = read_h5ad(_file(table), options)
    if isinstance(table, Study):
        study, described = (
            table,
            any(header_role(str(c)) is Role.TIME for c in table.samples.columns),
        )
        if not study.values.size or np.isinf(study.values).any():
            raise InputError("the values are empty, or some are infinite. Use NaN for a gap.")
        sheet = sheet and sheet.named_as(cells.tidied(study.names))
    else:
        if options.timed and not sheet and _only_numbered(table):
            raise ask_for_sheet("the columns are only numbered, not named by time", ["0", "1"])
        frame, own = _frame(table, options)
        frame = with_one_header(frame, sheet.names if sheet else ())
        if name and frame.shape[1] == 2 and header_role(frame.columns[1]) is Role.VALUE:
            frame.columns = [frame.columns[0], name]  # A file for each sample.
        sheet, described = sheet and sheet.named_as(list(frame.columns)), False
        listed = sheet.names if sheet else [] if own is None else own["sample"].tolist()
        study = arrange(programs.measurements_of(frame, listed), listed, options)
        study = replace(study, zeros="missing") if programs.is_maxquant(frame) else study
        if own is not None:
            timed = "time_h" not in own or own["time_h"].notna().any()
            study = joined(study, Sheet(own if timed else own.drop(columns="time_h")))
    if sheet:
        return _Part(joined(study, sheet), sheet.written_by_user), sheet
    return _Part(study, described), None


def _frame(table: Table, options: ReadOptions) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """With text for headers, and any index that means something as its first column."""
    own = None
    if _file(table):
        table, own = read_file(
            _file(table),
            ["time_h"] * options.frames,
            sep=options.sep,
            worksheet=options.worksheet,
            ragged=options.ragged,
            read=options.value,
        )
        if table.empty and own is not None:
            raise InputError(
                "this GEO series matrix has no values, as for all sequencing. Give the table of "
                f"counts, and this file as its sheet ({option('samples')})."
            )
        table = with_header_as_row(table) if options.frames else table
    elif isinstance(table, pd.Series):
        table = table.to_frame()
    elif not isinstance(table, pd.DataFrame):
        raise wrong_type(
            "table",
            table,
            "a DataFrame, a path, an AnnData or a circakit.Study. For an array, pass "
            "pandas.DataFrame(values, index=ids, columns=['ZT0', 'ZT4', ...])",
        )
    if table.empty:
        raise InputError("the table is empty.")
    if options.frames and _only_numbered(table):
        table = table.set_axis(range(1, table.shape[1] + 1), axis=1)
    index, labels = table.index, cells.labels(table)
    if index.name is not None or not index.equals(pd.RangeIndex(len(table))):
        labels = [*(str(name or "") for name in index.names), *labels]
        table = table.reset_index(allow_duplicates=True)
    return table.set_axis(labels, axis=1), own


def _only_numbered(table: object) -> bool:
    """As the columns of a DataFrame made from a bare array are."""
    return isinstance(table, pd.DataFrame) and table.columns.equals(pd.RangeIndex(table.shape[1]))


def _designed(part: _Part, name: str, options: ReadOptions) -> Study:
    """`name` is the table's, if it is one of several conditions."""
    study, declared = part
    if options.by and cells.normalise_header(options.by) not in map(
        cells.normalise_header, study.samples.columns
    ):
        # In a long table, each feature is analysed apart in any case.
        options = replace(options, by=None) if header_role(options.by) is Role.FEATURE else options
    samples = add_times_and_conditions(study.samples, options, declared=declared)
    stated = options.by or (cells.has_column(study.samples, "condition") and declared)
    if name and not (stated and (samples["condition"] != "").any()):
        levels = samples["condition"].cat
        samples["condition"] = levels.rename_categories(
            lambda own: f"{name}_{own}" if own else name
        )
    return replace(study, samples=samples)


def _of_table(study: Study, name: str) -> Study:
    """One of several tables is a condition, unless its samples have their own."""
    if not name or cells.has_column(study.samples, "condition"):
        return study
    return replace(study, samples=study.samples.assign(condition=name))


def _together(studies: dict[str, Study], table: Table) -> Study:
    if len(studies) == 1:
        return next(iter(studies.values()))
    with prefix_errors(file_names(table)):
        return side_by_side(studies)
