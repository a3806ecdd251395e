"""Opening what the user gave as a table: a path, a DataFrame, an AnnData, or several of them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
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


def name_sources(given: object) -> dict[str, Any]:
    """Give each of the user's tables a name. One that was given alone has an empty name."""
    if isinstance(given, Mapping) and given:
        return {str(name): source for name, source in given.items()}
    if isinstance(given, Sequence) and not path_of(given) and given and all(map(path_of, given)):
        paths = list(map(file_in_folder, given))
        return dict(zip(_name_files(paths), paths, strict=True))
    return {"": given}


def file_in_folder(path: PathLike) -> PathLike:
    """Return the quantifier's file in a sample's folder, or any other path as it is."""
    files = (Path(path) / f"{name}{ending}" for name in QUANTIFIER_FILES for ending in ("", ".gz"))
    return next(filter(os.path.isfile, files), path)


def _name_files(paths: Sequence[PathLike]) -> list[str]:
    """Name files by their stems, or by their folders where the stems repeat."""
    files = [Path(path).absolute() for path in paths]
    stems = [Path(file.name.removesuffix(".gz")).stem for file in files]
    stems = [re.sub(r"[._]?ReadsPerGene\.out$|\.(genes|isoforms)$", "", stem) for stem in stems]
    folders = [file.parent.name for file in files]
    both = [f"{folder}_{stem}" for folder, stem in zip(folders, stems, strict=True)]
    for names in (stems, folders, both):
        if len(set(names)) == len(names):
            return names
    raise InputError(f"two of the tables have one name, among {format_names(stems)}. Rename one.")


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


def open_table(source: Any, options: ReadOptions) -> FileContents:
    """Open a plain table, with text for headers, and any meaningful index as its first column."""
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
        table = table.reset_index(allow_duplicates=True)
    return FileContents(table.set_axis(headers, axis=1), file_sheet, chosen_by_title)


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
