"""A column of times as hours, for every command: numbers in any unit, labels, clocks or dates."""

import re
import warnings
from collections.abc import Sequence
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.stats.arrays import Array
from circakit.tables import cells
from circakit.tables.evidence import CLOCK_TIME, DATE, SECONDS, clock_hours, could_be_time
from circakit.tables.roles import hours_per_unit, is_date_header
from circakit.tables.samples.names import holds_time, holds_time_of_day, times_from_names

# The years 1982 to 2064, in days as Excel counts them.
FIRST_EXCEL_DAY = 30_000
LAST_EXCEL_DAY = 60_000


class Origin(Enum):
    """What a column's hours are counted from."""

    START = auto()  # Whatever the experimenter chose, as with ZT or a duration.
    MIDNIGHT = auto()  # Each time's own midnight: these are times of day, with no date.
    FIRST_MIDNIGHT = auto()  # That of the earliest date.


class Times(NamedTuple):
    """Hours, with NaN for an empty cell, and what they are counted from."""

    hours: Array
    origin: Origin = Origin.START

    def since_lights_on(self, lights_on_h: float | None) -> Array:
        """Count the hours from the first day's lights-on, if given. They must be off a clock."""
        if lights_on_h is None:
            return self.hours
        if self.origin is Origin.START:
            raise InputError(
                f"{option('lights_on')} is for dates and times of day, and the times here are "
                "neither. Leave it out."
            )
        return self.hours - lights_on_h


def read_times(column: pd.Series, row_names: list[str] | None = None) -> Times:
    """Read a column of times. Numbers are in the header's unit, or else hours."""
    if column.dtype.kind == "m":
        return Times((column / pd.Timedelta(hours=1)).to_numpy())
    if holds_numbers(column):
        numbers = cells.as_numbers(column.astype(object).to_frame(), row_names)[:, 0]
        unit = hours_per_unit(str(column.name))
        if unit is None and _are_excel_days(numbers):
            return Times(24 * (numbers - np.floor(numbers.min())), Origin.FIRST_MIDNIGHT)
        return Times((unit or 1) * numbers)

    codes, labels = pd.factorize(np.array(cells.required_text(column), dtype=object))
    hours, origin = _read_text(labels.tolist())
    if np.isnan(hours).any():
        row = int(np.isnan(hours[codes]).argmax())
        raise InputError(
            f"row {format_names([row_names[row]]) if row_names else row + 1}, column "
            f"{format_names([column.name])}: {format_names([column.iloc[row]])} is not a time "
            "like the others. Correct it, or remove the row."
        )
    return Times(hours[codes], origin)


def read_names(names: Sequence[str]) -> Times:
    """Read the times within names such as WT_ZT4 and WT_08:00."""
    origin = Origin.MIDNIGHT if all(map(holds_time_of_day, names)) else Origin.START
    return Times(np.array(times_from_names(names)), origin)


def is_time_cell(cell: str) -> bool:
    """Say whether a cell could be a time, as 0.5, 0:30:00, "30 min" and 1800s could."""
    return could_be_time(cell) or holds_time(cell, explicit=True) or bool(SECONDS.fullmatch(cell))


def holds_numbers(column: pd.Series) -> bool:
    """Say whether a column of times holds plain numbers."""
    return column.dtype.kind not in "mM" and cells.mostly_numbers(column)


def join_date_and_time(columns: Sequence[pd.Series]) -> pd.Series:
    """Return the first of these columns, or their dates and times of day as one column."""
    columns = list(map(_write_dates, columns))
    dates = next((column for column in columns if DATE.match(str(column.iloc[0]))), None)
    clock = next((column for column in columns if CLOCK_TIME.fullmatch(str(column.iloc[0]))), None)
    if dates is None or clock is None:
        unread = [c.name for c in columns if is_date_header(str(c.name)) and not cells.is_blank(c)]
        if dates is None and clock is not None and unread:
            raise InputError(
                f"{format_names(unread)} holds no dates that can be read. Write them as 2021-03-01."
            )
        return columns[0] if dates is None else dates
    days = pd.Series(cells.required_text(dates), dates.index, name=dates.name)
    if (days := days.str.replace(r"[ T]00:00(:00)?$", "", regex=True)).str.contains(":").any():
        return dates
    return days + " " + cells.required_text(clock)


def _are_excel_days(numbers: Array) -> bool:
    return bool(((numbers > FIRST_EXCEL_DAY) & (numbers < LAST_EXCEL_DAY)).all())


def _write_dates(column: pd.Series) -> pd.Series:
    """Write numbers that are dates, as 20210301 and Excel's 44256 are, as such."""
    text = column.astype(str)
    if text.str.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d").all():
        return text.str[:4] + "-" + text.str[4:6] + "-" + text.str[6:]
    numbers = pd.to_numeric(text, errors="coerce")
    if not _are_excel_days(numbers.to_numpy(float)):
        return column
    return pd.to_datetime(numbers, unit="D", origin="1899-12-30").dt.round("s").astype(str)


def _read_text(labels: list[str]) -> Times:
    """Read distinct labels in the manner of the first, with NaN for any that are unlike it."""
    if DATE.match(labels[0]):
        return Times(_hours_since_first_midnight(pd.Series(labels)), Origin.FIRST_MIDNIGHT)
    if CLOCK_TIME.fullmatch(labels[0]):
        matches = map(CLOCK_TIME.fullmatch, labels)
        hours = np.array([clock_hours(match) if match else np.nan for match in matches])
        # Some instruments leave out the hours until there is one: 59:00, and then 1:00:00.
        n_short = sum(1 for _ in takewhile(lambda label: label.count(":") == 1, labels))
        are_long = [label.count(":") == 2 for label in labels[n_short:]]
        if n_short and are_long and all(are_long) and 1 <= hours[n_short] < hours[n_short - 1] < 60:
            hours[:n_short] /= 60
        return Times(hours, Origin.MIDNIGHT if hours.max() <= 24 else Origin.START)
    if SECONDS.fullmatch(labels[0]):
        matches = map(SECONDS.fullmatch, labels)
        return Times(np.array([float(match[1]) / 3600 if match else np.nan for match in matches]))
    is_time = [holds_time(label, explicit=True) for label in labels]
    return read_names(labels) if all(is_time) else Times(np.where(is_time, 0, np.nan))


def _hours_since_first_midnight(stamps: pd.Series) -> Array:
    """Convert dates to hours since the earliest one's midnight, in its own time zone.

    02/03 and 03/03 are a day apart in one reading and a month apart in the other. Of the readings
    that parse most dates, the one that spans the least time is taken.
    """
    if zone_name := re.search(r" [A-Z]{2,4}T$", stamps[0]):
        stamps = stamps.str.removesuffix(zone_name[0])  # pandas knows offsets, but not CET or EST.
    year_first = re.match(r"\d{4}", stamps[0])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas warns where a date has only one reading.
        for form in ("ISO8601", None, "mixed") if year_first else (None, "mixed"):
            readings = [
                pd.to_datetime(stamps, format=form, dayfirst=day_first, errors="coerce", utc=True)
                for day_first in ([False] if year_first else [False, True])
            ]
            dates = min(readings, key=lambda dates: (dates.isna().sum(), dates.max() - dates.min()))
            if dates.notna().all():
                break
        else:
            return np.where(dates.isna(), np.nan, 0)
        first = pd.Timestamp(stamps[dates.idxmin()])
    return ((dates - dates.min() + (first - first.normalize())) / pd.Timedelta(hours=1)).to_numpy()
