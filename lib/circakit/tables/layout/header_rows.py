"""Rows under the header that belong to it: units, or more of the samples' names."""

import logging
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names
from circakit.stats.arrays import Array
from circakit.tables import cells
from circakit.tables.roles import Role, header_role, hours_per_unit
from circakit.tables.samples.names import holds_time

log = logging.getLogger(__name__)

# A condition, a time, a replicate and a unit.
MOST_HEADER_ROWS = 4
# These read as headers of times, but may as well name a row of measurements.
_GENES = ("hr", "ct")
_OF_SAMPLES = (Role.TIME, Role.SAMPLE, Role.SUBJECT, Role.GROUP)


def with_one_header(table: pd.DataFrame, listed: Collection[str]) -> pd.DataFrame:
    """`listed` are the names in a sample sheet, if there is one."""
    for _ in range(MOST_HEADER_ROWS - 1):
        if len(table) < 2 or (header := _with_first_row(table, set(listed))) is None:
            break
        table = table[1:].set_axis(header, axis=1).reset_index(drop=True)
    return table


def _with_first_row(table: pd.DataFrame, listed: set[str]) -> list[str] | None:
    """The header, with what the first row adds to it. None if that row is one of the table's."""
    top, row = list(table.columns), cells.tidied(table.iloc[0].astype(object).fillna(""))
    numbered = _numbers_samples(row[0]) and not _in_rows(top)
    if not numbered and any(map(cells.is_number, row)):
        return None
    if _in_rows(top) and any(holds_time(cell, in_words=True) for cell in row):
        return None
    body = table[1:]
    measured = np.array(
        [cells.mostly_numbers(own) and not cells.is_blank(own) for _, own in body.items()]
    )
    words = {cell for cell in np.array(row)[measured] if cell not in cells.MISSING}
    if not words:
        # A name without values is a feature, and a bare matrix may open with a gap.
        nameless = all(cell in cells.MISSING or header_role(cell) is Role.FEATURE for cell in row)
        return top if nameless and (_in_rows(top) or not measured[0]) else None
    if len(listed.intersection(row)) > len(listed.intersection(top)):
        return row
    if _in_rows(top) or len(words) == 1 or listed.intersection(top):
        log.warning(
            "Took the row under the header for labels, not values: %s.", format_names(sorted(words))
        )
        return list(map(_with_unit, top, row)) if _in_rows(top) else top
    names = _joined(top, row, measured)
    log.info(
        "The header has several rows, which together name the samples: %s.", format_names(names, 3)
    )
    header = np.array(list(map(_about_features, top, row)), dtype=object)
    header[measured] = names
    return header.tolist()


def _numbers_samples(label: str) -> bool:
    """Whether a row of numbers with this name gives the samples' times, or their replicates."""
    timed = header_role(label) is Role.TIME and cells.normalise_header(label) not in _GENES
    return timed or cells.normalise_header(label).startswith("replicate")


def _in_rows(header: list[str]) -> bool:
    """Whether the header has a column of times, and so does not name samples."""
    if Role.TIME not in map(header_role, header):
        return False
    return 2 * sum(map(holds_time, header)) <= len(header) < 2 * len(set(header))


def _with_unit(label: str, unit: str) -> str:
    """Only the unit of time matters, and it must not be lost."""
    if header_role(label) is not Role.TIME or unit in cells.MISSING or hours_per_unit(label):
        return label
    if header_role(both := "time " + re.sub(r"^\W*s(econds?)?\W*$", "sec", unit)) is not Role.TIME:
        raise InputError(
            f"{format_names([label])} has the unit {format_names([unit])}. Write h, min, s or days."
        )
    return both


def _joined(top: list[str], row: list[str], measured: Array) -> list[str]:
    """As WT_ZT4. A merged cell is saved as its text and then blanks."""
    upper, lower = (pd.Series(own)[measured] for own in (top, row))
    upper = upper.mask(upper == "").ffill().fillna("")
    timed = any(holds_time(cell, in_words=True) for cell in {*upper, *lower})
    parts = (
        [_in_words(cell, corner, timed) for cell in own]
        for own, corner in ((upper, top[0]), (lower, row[0]))
    )
    return ["_".join(filter(None, pair)) for pair in zip(*parts, strict=True)]


def _in_words(cell: str, corner: str, timed: bool) -> str:
    """A bare number must say what it counts, once it is part of a longer name."""
    if not cells.is_number(cell):
        return cell
    if header_role(corner) is Role.SAMPLE:
        return f"rep{cell}"
    if header_role(corner) is Role.TIME and (unit := hours_per_unit(corner)):
        return f"{unit * cells.as_numbers(pd.DataFrame({corner: [cell]})).item():g}h"
    return cell if timed else f"time_{cell}"


def _about_features(upper: str, lower: str) -> str:
    """The header of a column of text. The corner may instead say what its row holds."""
    labels = [own for own in (lower, upper) if own and header_role(own) not in _OF_SAMPLES]
    return min(labels, key=lambda own: header_role(own) is not Role.FEATURE, default="id")
