"""Merging rows that belong to the header into it: units, or more of the samples' names."""

import logging
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names
from circakit.stats.arrays import Array
from circakit.tables import cells, roles
from circakit.tables.roles import Role, header_role, hours_per_unit
from circakit.tables.samples.names import holds_time

log = logging.getLogger(__name__)

# That is enough for a condition, a time, a replicate and a unit.
MOST_HEADER_ROWS = 4
_SAMPLE_ROLES = (Role.TIME, Role.SAMPLE, Role.SUBJECT, Role.GROUP)


def merge_header_rows(table: pd.DataFrame, sheet_names: Collection[str]) -> pd.DataFrame:
    """Move a table's first rows into its header, for as long as they hold no measurements."""
    for _ in range(MOST_HEADER_ROWS - 1):
        header = _merge_first_row(table, set(sheet_names)) if len(table) > 1 else None
        if header is None:
            break
        table = table[1:].set_axis(header, axis=1).reset_index(drop=True)
    return table


def _merge_first_row(table: pd.DataFrame, sheet_names: set[str]) -> list[str] | None:
    """Return the header with what the first row adds to it, or None if that row is data."""
    header = list(table.columns)
    row = cells.text_or_blank(table.iloc[0])
    numbers_are_labels = _names_times_or_replicates(row[0]) and not _has_time_column(header)
    if not numbers_are_labels and any(map(cells.is_number, row)):
        return None
    samples_in_rows = _has_time_column(header)
    if samples_in_rows and any(holds_time(cell, explicit=True) for cell in row):
        return None

    if not samples_in_rows and _has_time_column(row) and len(set(row)) == len(row):
        return row  # The upper row only groups the columns.

    holds_values = np.array(
        [
            cells.mostly_numbers(column) and not cells.is_blank(column)
            for _, column in table[1:].items()
        ]
    )
    words = {cell for cell in np.array(row)[holds_values] if cell not in cells.MISSING}
    if not words:
        # A name without values is a feature, and a bare matrix may open with a gap.
        is_filler = all(cell in cells.MISSING or header_role(cell) is Role.FEATURE for cell in row)
        return header if is_filler and (samples_in_rows or not holds_values[0]) else None
    if len(sheet_names.intersection(row)) > len(sheet_names.intersection(header)):
        return row
    if samples_in_rows or len(words) == 1 or sheet_names.intersection(header):
        log.warning(
            "Took the row under the header for labels, not values: %s.", format_names(sorted(words))
        )
        return list(map(_add_time_unit, header, row)) if samples_in_rows else header

    sample_names = _join_sample_names(header, row, holds_values)
    log.info(
        "The header has several rows, which together name the samples: %s.",
        format_names(sample_names, 3),
    )
    merged = np.array(list(map(_choose_annotation_header, header, row)), dtype=object)
    merged[holds_values] = sample_names
    return merged.tolist()


def _names_times_or_replicates(row_name: str) -> bool:
    """Say whether a row of numbers with this name gives the samples' times or replicates."""
    is_time = header_role(row_name) is Role.TIME and not roles.could_be_gene_symbol(row_name)
    return is_time or roles.is_replicate_header(row_name)


def _has_time_column(header: list[str]) -> bool:
    """Say whether the header has a column of times, and so does not name samples."""
    if Role.TIME not in map(header_role, header):
        return False
    mostly_times = 2 * sum(map(holds_time, header)) > len(header)
    mostly_distinct = 2 * len(set(header)) > len(header)
    return mostly_distinct and not mostly_times


def _add_time_unit(header: str, unit: str) -> str:
    """Put the unit under a column of times into its header. No other column's unit matters."""
    if header_role(header) is not Role.TIME or unit in cells.MISSING or hours_per_unit(header):
        return header
    with_unit = "time " + re.sub(r"^\W*s(econds?)?\W*$", "sec", unit)
    if header_role(with_unit) is not Role.TIME:
        raise InputError(
            f"{format_names([header])} has the unit {format_names([unit])}. "
            "Write h, min, s or days."
        )
    return with_unit


def _join_sample_names(header: list[str], row: list[str], holds_values: Array) -> list[str]:
    """Join WT above ZT4 as WT_ZT4, for each column of values."""
    upper = pd.Series(header)[holds_values]
    lower = pd.Series(row)[holds_values]
    # A merged cell is saved as its text and then blanks.
    upper = upper.mask(upper == "").ffill().fillna("")
    has_time = any(holds_time(cell, explicit=True) for cell in {*upper, *lower})
    names = []
    for above, below in zip(upper, lower, strict=True):
        parts = [_label_number(above, header[0], has_time), _label_number(below, row[0], has_time)]
        names.append("_".join(filter(None, parts)))
    return names


def _label_number(cell: str, row_name: str, has_time: bool) -> str:
    """Make a bare number say what it counts, as `rep2` or `4h`, for use in a longer name."""
    if not cells.is_number(cell):
        return cell
    if header_role(row_name) is Role.SAMPLE:
        return f"rep{cell}"
    if header_role(row_name) is Role.TIME and (unit := hours_per_unit(row_name)):
        return f"{unit * cells.as_numbers(pd.DataFrame({row_name: [cell]})).item():g}h"
    return cell if has_time else f"time_{cell}"


def _choose_annotation_header(upper: str, lower: str) -> str:
    """Choose a text column's header. A cell such as `genotype` names its row, not its column."""
    choices = [cell for cell in (lower, upper) if cell and header_role(cell) not in _SAMPLE_ROLES]
    for choice in choices:
        if header_role(choice) is Role.FEATURE:
            return choice
    return choices[0] if choices else "id"
