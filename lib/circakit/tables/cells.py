"""From a DataFrame, as read from a file or built in Python, to labels and numbers."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from circakit.errors import InputError, some
from circakit.stats.arrays import Array

_SPELLINGS = (
    "",
    "NA",
    "N/A",
    "#N/A",
    "NaN",
    "null",
    "None",
    "missing",
    "-",
    "--",
    ".",
    "?",
    "n.a.",
)
MISSING = {case(word) for word in _SPELLINGS for case in (str, str.lower, str.upper, str.title)}
LARGEST_VALUE = 1e100

_FORM = r"[-+]?(?:[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+|\d*)(?:[{point}]\d*)?(?:[eE][-+]?\d+)?"
_SPACES = " \u00a0\u202f'"
_CONVENTIONS = {
    point: re.compile(r"(?=[-+.,]*\d)" + _FORM.format(point=point, groups=group + _SPACES))
    for point, group in ((".", ","), (",", "."))
}


def as_numbers(table: pd.DataFrame, rows: Sequence[object] | Array | None = None) -> Array:
    """Floats, with NaN for the usual spellings of a missing value. `rows` name rows in errors."""
    if all(pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes):
        values = table.to_numpy(dtype=float, na_value=np.nan, copy=True)
    else:
        cells = table.to_numpy(dtype=object, copy=True)
        cells[(table.isin(MISSING) | table.isna()).to_numpy()] = "nan"
        try:
            values = cells.astype(float)
        except (TypeError, ValueError):
            values = _with_separators(table, cells, rows)
    if (huge := np.abs(values) > LARGEST_VALUE).any():
        raise _bad_cell(table, rows, huge, "is too large. Leave the cell empty if it has no value")
    return values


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
    place = f"row {row + 1}" if rows is None else f"row {some([rows[row]])}"
    cell, name = some([table.iat[row, column]]), some([table.columns[column]])
    return InputError(f"{place}, column {name}: {cell} {problem}.")


def mostly_numbers(column: pd.Series) -> bool:
    """Whether a column holds measurements rather than annotation; an empty one might."""
    text = column.dropna().head(1000).astype(str).str.strip().str.replace("\u2212", "-")
    text = text[~text.isin(MISSING)]
    numeric = np.logical_or.reduce([text.str.fullmatch(form) for form in _CONVENTIONS.values()])
    return bool(2 * numeric.sum() >= len(text))


def is_plain(cell: object) -> bool:
    """A number or a missing value."""
    text = str(cell)
    return text in MISSING or any(form.fullmatch(text) for form in _CONVENTIONS.values())


def names_features(label: object) -> bool:
    """Whether a header says that its column holds identifiers, which may well be numbers."""
    return bool(
        re.fullmatch(r"(gene|entrez|entrez_?gene|probe|feature)?_?(id|ids|id_ref)?", key(label))
        and key(label)
    )


def describes_samples(label: object) -> bool:
    """Whether a header says that its column only names or numbers the samples."""
    stems = "sample|(bio)?rep(licate)?|animal|mouse|subject"
    return bool(re.fullmatch(rf"({stems})(_?(id|name|no|number))?|id|name", key(label)))


def split_ids(table: pd.DataFrame) -> tuple[Array, pd.DataFrame]:
    """The identifiers, from a meaningful index or else the first column, and the other columns."""
    if table.empty:
        raise InputError("the table is empty.")
    index = table.index
    counts_rows = index.name is None and pd.api.types.is_integer_dtype(index)
    first_names_rows = names_features(table.columns[0]) or not mostly_numbers(table.iloc[:, 0])
    if counts_rows and (first_names_rows or index.equals(pd.RangeIndex(len(table)))):
        return table.iloc[:, 0].to_numpy(), table.iloc[:, 1:]
    return index.to_numpy(), table


def key(label: object) -> str:
    """`Time (h)` and `time_h` name the same column."""
    return re.sub(r"[\W_]+", "_", str(label)).strip("_").lower()


def column(table: pd.DataFrame, name: str) -> pd.Series:
    places = [place for place, label in enumerate(table.columns) if key(label) == name]
    if len(places) != 1:
        raise InputError(f"needs one column named {name!r}, but has: {some(table.columns)}.")
    return table.iloc[:, places[0]]


def has_column(table: pd.DataFrame, name: str) -> bool:
    return name in map(key, table.columns)


def labels(table: pd.DataFrame) -> list[str]:
    return tidied(table.columns)


def tidied(names: Iterable[object]) -> list[str]:
    return [_tidy(name) for name in names]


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
            raise InputError(f"{some([other, name])}: spell them alike, or make them differ more.")


def _tidy(name: object) -> str:
    # pandas makes 2 into 2.0 in a column with a gap or a float.
    name = int(name) if isinstance(name, float) and name.is_integer() else name
    return unicodedata.normalize("NFKC", str(name)).strip()
