"""Reading sets of genes: a GMT file, or a dict of lists."""

import csv
import os
from collections.abc import Iterable, Mapping

from circakit.errors import InputError, format_names, prefix_errors, wrong_type
from circakit.files import PathLike
from circakit.tables.cells import clean_labels
from circakit.tables.formats.text import read_text_lines

GeneSets = PathLike | Mapping[str, Iterable[object]]
GMT_LAYOUT = "A GMT file has a line for each set: its name, a description, and its members"


def load_gene_sets(sets: GeneSets) -> dict[str, list[str]]:
    """Give each set's members, by the set's name."""
    if isinstance(sets, str | os.PathLike):
        with prefix_errors(sets):
            return _parse_gmt(read_text_lines(sets))
    if not isinstance(sets, Mapping) or not all(map(_is_list, sets.values())):
        raise wrong_type("sets", sets, "the path of a GMT file, or a dict of lists of names")
    return {str(name): clean_labels(members) for name, members in sets.items()}


def _is_list(members: object) -> bool:
    return isinstance(members, Iterable) and not isinstance(members, str)


def _parse_gmt(lines: list[str]) -> dict[str, list[str]]:
    """Split a GMT file's lines. A spreadsheet pads them with empty cells, and quotes some names."""
    sets: dict[str, list[str]] = {}
    for number, line in enumerate(lines, 1):
        cells = _split_cells(line, number)
        if not any(cells) or (len(cells) == 1 and line.startswith("#")):
            continue
        if len(cells) == 1 or not cells[0]:
            raise InputError(f"line {number} is not a set. {GMT_LAYOUT}, with tabs between.")
        name, members = cells[0], list(filter(None, cells[2:]))
        if set(sets.setdefault(name, members)) != set(members):
            raise InputError(
                f"line {number}: two different sets are called {format_names([name])}. Rename one."
            )
    if not any(sets.values()):
        raise InputError(f"there is no set here. {GMT_LAYOUT}.")
    return sets


def _split_cells(line: str, number: int) -> list[str]:
    try:
        cells = next(csv.reader([line.rstrip("\n") + "\n"], delimiter="\t"))
    except csv.Error as error:
        raise InputError(f"line {number}: {error}. {GMT_LAYOUT}, with tabs between.") from error
    if cells and cells[-1].endswith("\n"):
        raise InputError(f"line {number} opens a quote, and does not close it. Remove the quote.")
    return [cell.strip() for cell in cells]
