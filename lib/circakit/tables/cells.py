"""From a DataFrame, as read from a file or built in Python, to labels and numbers."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names
from circakit.stats.arrays import Array

_SPELLINGS = (
    *("", "NA", "N/A", "#N/A", "n.a.", "NaN", "null", "None", "missing", "-", "--", ".", "?"),
    *("ND", "n.d.", "Undetermined", "Filtered"),  # As qPCR and proteomics programs write it.
)
MISSING = {case(word) for word in _SPELLINGS for case in (str, str.lower, str.upper, str.title)}
_NO_VALUE = MISSING | {"<NA>", "NaT"}
LARGEST_VALUE = 1e100

_FORM = r"[-+]?(?:[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+|\d*)(?:[{point}]\d*)?(?:[eE][-+]?\d+)?"
_SPACES = " \u00a0\u202f'"
_CONVENTIONS = {
    point: re.compile(r"(?=[-+.,]*\d)" + _FORM.format(point=point, groups=group + _SPACES))
    for point, group in ((".", ","), (",", "."))
}


def as_numbers(table: pd.DataFrame, rows: Sequence[object] | Array | None = None) -> Array:
    """Floats, with NaN for the usual spellings of a missing value. `rows` name rows in errors."""
    try:
        values = table.to_numpy(dtype=float, copy=True)
    except (TypeError, ValueError):
        cells = table.to_numpy(dtype=object, copy=True)
        cells[(table.isin(MISSING) | table.isna()).to_numpy()] = "nan"
        try:
            values = cells.astype(float)
        except (TypeError, ValueError):
            values = _with_separators(table, cells, rows)
    if (huge := np.abs(values) > LARGEST_VALUE).any():
        raise _bad_cell(table, rows, huge, "is too large. Leave the cell empty if it has no value")
    if (dotted := _points_for_thousands(table, values)).any():
        cure = "could have a point for a thousands separator. Save plain numbers, as 1234"
        raise _bad_cell(table, rows, dotted, cure)
    return values


def _points_for_thousands(table: pd.DataFrame, values: Array) -> Array:
    """The cells such as 1.165, if all the others are whole, and larger, as 950 is."""
    dotted, whole = values > np.floor(values), (values == np.floor(values)) & (values > 0)
    if dotted.any() and whole.any() and np.nanmax(values) < 1000 and values[dotted].min() >= 1:
        cells, typical = table.to_numpy(dtype=object), np.median(values[whole])
        grouped = (isinstance(c, str) and re.fullmatch(r"\d+\.\d{3}", c) for c in cells[dotted])
        if typical > 10 * np.median(values[dotted]) and all(grouped):
            return dotted
    return np.zeros(0, dtype=bool)


def _with_separators(
    table: pd.DataFrame, cells: Array, rows: Sequence[object] | Array | None
) -> Array:
    """Decimal commas and thousands separators, where the whole table has only one reading."""
    text = pd.Series(cells.ravel()).astype(str).str.strip().str.replace("\u2212", "-")
    fits = {
        point: (text.str.fullmatch(form) | (text == "nan")).to_numpy().reshape(cells.shape)
        for point, form in _CONVENTIONS.items()
    }
    point = max(fits, key=lambda point: fits[point].sum())
    if not fits[point].all():
        cure = "is not a number like the others. Correct it, or leave the cell empty"
        raise _bad_cell(table, rows, ~fits[point], cure)
    commas = text.str.contains(",").to_numpy().reshape(cells.shape)
    if commas.any() and all(fit.all() for fit in fits.values()):
        cure = "could have a decimal comma or a thousands separator. Save plain numbers, as 1234.5"
        raise _bad_cell(table, rows, commas, cure)
    plain = text.str.replace(f"[{'.,'.replace(point, '')}{_SPACES}]", "", regex=True)
    return plain.str.replace(",", ".").to_numpy(dtype=float).reshape(cells.shape)


def _bad_cell(
    table: pd.DataFrame, rows: Sequence[object] | Array | None, bad: Array, problem: str
) -> InputError:
    row, column = np.argwhere(bad)[0]
    place = f"row {row + 1}" if rows is None else f"row {format_names([rows[row]])}"
    cell, name = format_names([table.iat[row, column]]), format_names([table.columns[column]])
    return InputError(f"{place}, column {name}: {cell} {problem}.")


def mostly_numbers(column: pd.Series | Array) -> bool:
    """Whether a column holds numbers rather than text; an empty one might."""
    if column.dtype.kind in "iuf":
        return True
    filled = (cell for cell in map(str, column) if cell not in _NO_VALUE)
    # Three numbers settle it, since a close look at each of 20,000 columns would take a minute.
    numbers = list(map(is_number, islice(filled, 3)))
    numbers += [] if all(numbers) else map(is_number, islice(filled, 1000))
    return 2 * sum(numbers) >= len(numbers)


def is_blank(column: pd.Series) -> bool:
    return all(cell in _NO_VALUE for cell in map(str, column))


def is_number(cell: str) -> bool:
    text = cell.strip().replace("\u2212", "-")
    return any(form.fullmatch(text) for form in _CONVENTIONS.values())


def whole_numbers(column: pd.Series | Array) -> bool:
    return all(re.fullmatch(r"\d+(\.0)?", str(cell)) for cell in islice(column, 1000))


def typed(column: pd.Series) -> pd.Series:
    """Text that is all numbers as numbers, and the spellings of a missing value as NaN."""
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    text = pd.Series(tidied(column.astype(object).fillna("")), column.index, name=column.name)
    with suppress(InputError):
        if not np.isnan(numbers := as_numbers(text.to_frame())[:, 0]).all():
            return pd.Series(numbers.astype(int) if whole_numbers(text) else numbers, column.index)
    return text.mask(text == "")


def normalise_header(label: object) -> str:
    """`Time (h)` and `time_h` name the same column."""
    return re.sub(r"[\W_]+", "_", str(label)).strip("_").lower()


def column(table: pd.DataFrame, name: str) -> pd.Series:
    places = [place for place, label in enumerate(table.columns) if normalise_header(label) == name]
    if len(places) != 1:
        raise InputError(
            f"needs one column named {name!r}, but has: {format_names(table.columns)}."
        )
    return table.iloc[:, places[0]]


def has_column(table: pd.DataFrame, name: str) -> bool:
    return name in map(normalise_header, table.columns)


def labels(table: pd.DataFrame) -> list[str]:
    return tidied(table.columns)


def tidied(names: Iterable[object]) -> list[str]:
    return list(map(_tidy, names))


def as_text(cells: pd.Series) -> list[str]:
    """Names, none of them empty."""
    text = tidied(cells.astype(object).fillna(""))
    if "" in text:
        raise InputError(f"row {text.index('') + 1}, column {cells.name!r} is empty. Fill it in.")
    return text


def check_spelling(names: Iterable[str]) -> None:
    """Names that differ only in case or a full stop are probably one name, mistyped."""
    seen: dict[str, str] = {}
    for name in names:
        if (other := seen.setdefault(name.casefold().rstrip("."), name)) != name:
            raise InputError(
                f"{format_names([other, name])}: spell them alike, or make them differ more."
            )


def _tidy(name: object) -> str:
    # pandas makes 2 into 2.0 in a column with a gap or a float.
    name = int(name) if isinstance(name, float) and name.is_integer() else name
    return unicodedata.normalize("NFKC", str(name)).strip()
