"""Opening what the user gave as a table: a path, a DataFrame, an AnnData, or several of them."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from circakit.errors import InputError, format_names, option, wrong_type
from circakit.files import PathLike
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.formats.anndata import from_anndata, is_anndata, read_h5ad
from circakit.tables.formats.programs import QUANTIFIER_FILES
from circakit.tables.formats.text import (
    FileContents,
    is_workbook,
    read_measurements,
    restore_first_row,
)
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role

_PLAIN_TABLES = {"text", "workbook", "frame"}
_INPUTS_BY_OPTION = {
    "sep": ({"text"}, "a text file"),
    "worksheet": ({"workbook"}, "an Excel workbook"),
    "layer": ({"anndata"}, "an AnnData"),
    "layout": (_PLAIN_TABLES, "a plain table"),
    "value": (_PLAIN_TABLES, "a plain table"),
    "id": (_PLAIN_TABLES | {"anndata"}, "a plain table or an AnnData"),
}


def path_of(source: object) -> str:
    """Return a source's path, or empty text if it is in memory."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else ""


def name_sources(given: object, listed: Collection[str] = ()) -> dict[str, Any]:
    """Name each of several tables, if possible as a sheet has `listed` it. A lone one gets none."""
    if isinstance(given, Mapping) and given:
        return {str(name): source for name, source in given.items()}
    if isinstance(given, Sequence) and not path_of(given) and given and all(map(path_of, given)):
        paths = list(map(file_in_folder, given))
        return dict(zip(_name_files(paths, listed), paths, strict=True))
    return {"": given}


def file_in_folder(path: PathLike) -> PathLike:
    """Return the quantifier's file in a sample's folder, or any other path as it is."""
    files = (Path(path) / f"{name}{ending}" for name in QUANTIFIER_FILES for ending in ("", ".gz"))
    return next(filter(os.path.isfile, files), path)


def _name_files(paths: Sequence[PathLike], listed: Collection[str]) -> list[str]:
    """Name files by their stems, or else by the nearest folders that differ.

    Any of these may also lose an ending that all share, as in S1_quant, to match `listed` names.
    """
    files = [Path(path).absolute() for path in paths]
    stems = [Path(file.name.removesuffix(".gz")).stem for file in files]
    stems = [re.sub(r"[._]?ReadsPerGene\.out$|\.(genes|isoforms)$", "", stem) for stem in stems]
    folders = list(zip(*(reversed(file.parent.parts) for file in files), strict=False))
    both = [f"{folder}_{stem}" for folder, stem in zip(folders[0], stems, strict=True)]
    namings = [
        shorter
        for names in (stems, folders[0], both, *folders[1:])
        if len(set(names)) == len(names)
        for shorter in _without_shared_endings(list(names))
    ]
    if not namings:
        raise InputError(f"two tables have one name, among {format_names(stems)}. Rename one.")
    return max(namings, key=lambda names: sum(name in listed for name in names))


def _without_shared_endings(names: list[str]) -> Iterator[list[str]]:
    """Yield the names, and again without each further last word that they all share."""
    yield names
    parts = [re.split(r"[._-](?=[^._-]*$)", name) for name in names]
    if all(len(part) == 2 and part[1] == parts[0][-1] for part in parts):
        yield from _without_shared_endings([part[0] for part in parts])


def check_options_apply(sources: Iterable[Any], options: ReadOptions) -> None:
    """Refuse an option that is for a kind of input of which none was given."""
    kinds = set(map(_kind_of, sources))
    for name, (needed, wording) in _INPUTS_BY_OPTION.items():
        if getattr(options, name) is not None and not kinds & needed:
            raise InputError(f"{option(name)} is for {wording}, which this is not. Leave it out.")


def _kind_of(source: Any) -> str:
    path = path_of(source)
    if is_anndata(source) or Path(path).suffix.lower() == ".h5ad":
        return "anndata"
    if path:
        return "workbook" if is_workbook(path) else "text"
    return "study" if isinstance(source, Study) else "frame"


def open_study(source: Any, options: ReadOptions) -> Study | None:
    """Open a source that keeps its samples and features apart. Return None for a plain table."""
    if _kind_of(source) == "anndata":
        return read_h5ad(source, options) if path_of(source) else from_anndata(source, options)
    return source if isinstance(source, Study) else None


def open_table(
    source: Any, options: ReadOptions
) -> tuple[pd.DataFrame, pd.DataFrame | None, ReadOptions]:
    """Open a plain table, with text for headers, and any meaningful index as its first column.

    Also return any sheet that its file carries, and the options, without a `value` that chose it.
    """
    file_sheet, chosen_by_title = None, False
    if path := path_of(source):
        table, file_sheet, chosen_by_title = _read_path(path, options)
    elif isinstance(source, pd.Series):
        table = source.to_frame()
    elif isinstance(source, pd.DataFrame):
        table = source
    else:
        raise wrong_type(
            "table",
            source,
            "a DataFrame, a path, an AnnData or a circakit.Study. For an array, pass "
            "pandas.DataFrame(values, index=ids, columns=['ZT0', 'ZT4', ...])",
        )
    if table.empty:
        raise InputError("the table is empty.")
    if options.frames and has_default_columns(table):
        table = table.set_axis(range(1, table.shape[1] + 1), axis=1)
    headers = cells.clean_labels(table.columns)
    if table.index.name is not None or not table.index.equals(pd.RangeIndex(len(table))):
        headers = [str(name or "") for name in table.index.names] + headers
        levels = range(table.index.nlevels)
        names = pd.DataFrame(dict(enumerate(map(table.index.get_level_values, levels))))
        table = pd.concat([names, table.reset_index(drop=True)], axis=1)
    options = replace(options, value=None) if chosen_by_title else options
    return table.set_axis(headers, axis=1), file_sheet, options


def has_default_columns(source: object) -> bool:
    """Say whether this is a DataFrame with columns 0, 1, 2..., as one made from an array has."""
    if not isinstance(source, pd.DataFrame):
        return False
    return source.columns.equals(pd.RangeIndex(source.shape[1]))


def _read_path(path: str, options: ReadOptions) -> FileContents:
    contents = read_measurements(
        path,
        sep=options.sep,
        worksheet=options.worksheet,
        value=options.value,
        ragged=options.frames,
        keep_text=lambda header: options.role(header) is not Role.OTHER,
    )
    if contents.table.empty and contents.samples is not None and not options.frames:
        raise InputError(
            "this GEO series matrix has no values, as for all sequencing. Give the table of "
            f"counts, and this file as its sheet ({option('samples')})."
        )
    return (
        contents._replace(table=restore_first_row(contents.table)) if options.frames else contents
    )
