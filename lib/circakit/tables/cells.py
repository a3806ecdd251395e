"""Reading the cells of a DataFrame, from a file or built in Python, as numbers or as labels."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names
from circakit.stats.arrays import Array

_MISSING_WORDS = (
    *("", "NA", "N/A", "#N/A", "n.a.", "NaN", "null", "None", "missing", "-", "--", ".", "?"),
    *("ND", "n.d.", "Undetermined", "No Ct", "No Cq", "Filtered"),  # From qPCR and proteomics.
)
MISSING = {case(word) for word in _MISSING_WORDS for case in (str, str.lower, str.upper, str.title)}
# These are also what `str` makes of pandas' own missing values.
_MISSING_AS_TEXT = MISSING | {"<NA>", "NaT"}
LARGEST_VALUE = 1e100

_NUMBER = r"[-+]?(?:[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+|\d*)(?:[{point}]\d*)?(?:[eE][-+]?\d+)?"
_THOUSANDS_SPACES = " \u00a0\u202f'"
# The form of a number under each decimal mark. The other mark may then separate thousands.
_NUMBER_BY_DECIMAL_MARK = {
    mark: re.compile(
        r"(?=[-+.,]*\d)" + _NUMBER.format(point=mark, groups=other + _THOUSANDS_SPACES)
    )
    for mark, other in ((".", ","), (",", "."))
}
_ANY_NUMBER = re.compile("|".join(number.pattern for number in _NUMBER_BY_DECIMAL_MARK.values()))
_UNICODE_MINUS = "\u2212"

RowNames = Sequence[object] | Array | None


def as_numbers(table: pd.DataFrame, row_names: RowNames = None) -> Array:
    """Convert a table to floats, with NaN for the usual spellings of a missing value.

    A cell that is no number, or has two readings, is refused. `row_names` are for that message.
    """
    try:
        values = table.to_numpy(dtype=float, copy=True)
    except (TypeError, ValueError):
        values = _parse_with_gaps(table, row_names)
    if (huge := np.abs(values) > LARGEST_VALUE).any():
        problem = "is too large. Leave the cell empty if it has no value"
        raise _bad_cell(table, row_names, huge, problem)
    if (suspect := _find_thousands_points(table, values)).any():
        problem = "could have a point for a thousands separator. Save plain numbers, as 1234"
        raise _bad_cell(table, row_names, suspect, problem)
    return values


def suggest_thousands_points(values: Array) -> bool:
    """Say whether values such as 1.165 may mean 1165, because the whole ones are like 950."""
    floors = np.floor(values)
    is_fractional, is_whole = values > floors, (values == floors) & (values > 0)
    if not (is_fractional.any() and is_whole.any() and np.nanmax(values) < 1000):
        return False
    fractional = values[is_fractional]
    return bool(fractional.min() >= 1 and np.median(values[is_whole]) > 10 * np.median(fractional))


def _find_thousands_points(table: pd.DataFrame, values: Array) -> Array:
    """Mark the cells whose point probably separates thousands, as in 1.165 and 2.400."""
    if suggest_thousands_points(values):
        fractional = values > np.floor(values)
        written = table.to_numpy(dtype=object)[fractional]
        if all(isinstance(cell, str) and re.fullmatch(r"\d+\.\d{3}", cell) for cell in written):
            return fractional
    return np.zeros(0, dtype=bool)


def _parse_with_gaps(table: pd.DataFrame, row_names: RowNames) -> Array:
    """Convert a table in which some cells are not plain numbers."""
    is_text = np.array([dtype.kind not in "iuf" for dtype in table.dtypes])
    values = np.empty(table.shape)
    values[:, ~is_text] = table.loc[:, ~is_text].to_numpy(dtype=float, na_value=np.nan)
    try:
        values[:, is_text] = _with_nan_for_gaps(table.loc[:, is_text]).astype(float)
    except (TypeError, ValueError):
        return _parse_with_separators(table, _with_nan_for_gaps(table), row_names)
    return values


def _with_nan_for_gaps(table: pd.DataFrame) -> Array:
    grid = table.to_numpy(dtype=object, copy=True)
    grid[(table.isin(MISSING) | table.isna()).to_numpy()] = "nan"
    return grid


def _parse_with_separators(table: pd.DataFrame, grid: Array, row_names: RowNames) -> Array:
    """Read decimal commas and thousands separators, if the whole table has only one reading."""
    text = pd.Series(grid.ravel()).astype(str).str.strip().str.replace(_UNICODE_MINUS, "-")
    readable = {
        mark: (text.str.fullmatch(number) | (text == "nan")).to_numpy().reshape(grid.shape)
        for mark, number in _NUMBER_BY_DECIMAL_MARK.items()
    }
    decimal_mark = max(readable, key=lambda mark: readable[mark].sum())
    if not readable[decimal_mark].all():
        problem = "is not a number like the others. Correct it, or leave the cell empty"
        raise _bad_cell(table, row_names, ~readable[decimal_mark], problem)
    has_comma = text.str.contains(",").to_numpy().reshape(grid.shape)
    if has_comma.any() and readable["."].all() and readable[","].all():
        problem = (
            "could have a decimal comma or a thousands separator. Save plain numbers, as 1234.5"
        )
        raise _bad_cell(table, row_names, has_comma, problem)
    thousands_mark = "," if decimal_mark == "." else "."
    plain = text.str.replace(f"[{thousands_mark}{_THOUSANDS_SPACES}]", "", regex=True)
    return plain.str.replace(",", ".").to_numpy(dtype=float).reshape(grid.shape)


def _bad_cell(table: pd.DataFrame, row_names: RowNames, is_bad: Array, problem: str) -> InputError:
    row, position = np.argwhere(is_bad)[0]
    row_name = row + 1 if row_names is None else format_names([row_names[row]])
    header = format_names([table.columns[position]])
    cell = format_names([table.iat[row, position]])
    return InputError(f"row {row_name}, column {header}: {cell} {problem}.")


def mostly_numbers(entries: pd.Series | Array) -> bool:
    """Say whether at least half of a column's filled cells are numbers. An empty column passes."""
    if entries.dtype.kind in "iuf":
        return True
    filled = (cell for cell in map(str, entries) if cell not in _MISSING_AS_TEXT)
    # Three numbers settle it, since a close look at each of 20,000 columns would take a minute.
    numeric = [is_number(cell) for cell in islice(filled, 3)]
    if not all(numeric):
        numeric += [is_number(cell) for cell in islice(filled, 1000)]
    return 2 * sum(numeric) >= len(numeric)


def is_blank(entries: pd.Series) -> bool:
    """Say whether every cell of a column is missing."""
    return all(cell in _MISSING_AS_TEXT for cell in map(str, entries))


def refuse_unnamed_numbers(table: pd.DataFrame) -> None:
    """Refuse a column of numbers that has no header, unless it is the first."""
    for position in np.flatnonzero(table.columns[1:] == "") + 1:
        if mostly_numbers(column := table.iloc[:, position]) and not is_blank(column):
            raise InputError(
                f"the column after {format_names([table.columns[position - 1]])} has numbers but "
                "no header. Merged headers are saved as blanks: write a name above every column."
            )


def is_number(cell: str) -> bool:
    """Say whether a cell is a number, with a decimal point or a decimal comma."""
    return bool(_ANY_NUMBER.fullmatch(cell.strip().replace(_UNICODE_MINUS, "-")))


def are_whole_numbers(entries: pd.Series | Array) -> bool:
    """Say whether a column's first thousand cells are all whole numbers, without a sign."""
    return all(re.fullmatch(r"\d+(\.0)?", str(cell)) for cell in islice(entries, 1000))


def infer_numbers(entries: pd.Series) -> pd.Series:
    """Convert a column of text to numbers if it is all numbers. Empty cells become NaN."""
    if entries.dtype.kind != "O" or isinstance(entries.dtype, pd.CategoricalDtype):
        return entries
    text = pd.Series(text_or_blank(entries), entries.index, name=entries.name)
    with suppress(InputError):
        numbers = as_numbers(text.to_frame())[:, 0]
        if not np.isnan(numbers).all():
            whole = are_whole_numbers(text)
            return pd.Series(numbers.astype(int) if whole else numbers, entries.index)
    return text.mask(text == "")


def normalise_header(header: object) -> str:
    """Put a header in lower case with underscores, so that `Time (h)` matches `time_h`."""
    return re.sub(r"[\W_]+", "_", str(header)).strip("_").lower()


def same_header(first: object, second: object) -> bool:
    """Say whether two headers differ only in case and punctuation."""
    return normalise_header(first) == normalise_header(second)


def get_column(table: pd.DataFrame, name: str) -> pd.Series:
    """Return the one column with this header, whatever its case and punctuation."""
    positions = [i for i, header in enumerate(table.columns) if same_header(header, name)]
    if len(positions) != 1:
        raise InputError(
            f"needs one column named {name!r}, but has: {format_names(table.columns)}."
        )
    return table.iloc[:, positions[0]]


def has_column(table: pd.DataFrame, name: str) -> bool:
    """Say whether a column has this header, whatever its case and punctuation."""
    return normalise_header(name) in map(normalise_header, table.columns)


def clean_labels(labels: Iterable[object]) -> list[str]:
    """Convert labels to text, in one Unicode form and without spaces around them."""
    return [_clean_label(label) for label in labels]


def text_or_blank(entries: pd.Series) -> list[str]:
    """Convert a column to clean labels, with empty text for a missing cell."""
    return clean_labels(entries.astype(object).fillna(""))


def required_text(entries: pd.Series) -> list[str]:
    """Convert a column to clean labels, and refuse an empty cell."""
    text = text_or_blank(entries)
    if "" in text:
        raise InputError(f"row {text.index('') + 1}, column {entries.name!r} is empty. Fill it in.")
    return text


def number_repeats(labels: Iterable[str]) -> list[str]:
    """Make labels unique as pandas does: x, x.1, x.2."""
    times_seen: dict[str, int] = {}
    unique = []
    for label in labels:
        count = times_seen.get(label, 0)
        unique.append(f"{label}.{count}" if count else label)
        times_seen[label] = count + 1
    return unique


def check_spelling(names: Iterable[str]) -> None:
    """Refuse names that differ only in case or a full stop: they are probably one, mistyped."""
    first_spellings: dict[str, str] = {}
    for name in names:
        first = first_spellings.setdefault(name.casefold().rstrip("."), name)
        if first != name:
            raise InputError(
                f"{format_names([first, name])}: spell them alike, or make them differ more."
            )


def _clean_label(label: object) -> str:
    # pandas makes 2 into 2.0 in a column with a gap or a float.
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    return unicodedata.normalize("NFKC", str(label)).strip()
