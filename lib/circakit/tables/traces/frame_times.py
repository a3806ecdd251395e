"""The times of a recording's frames: numbers in any unit, durations, times of day, or dates."""

import logging
import re
import warnings

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names
from circakit.stats.arrays import Array
from circakit.tables import cells
from circakit.tables.roles import Role, header_role
from circakit.tables.samples.design import in_hours

log = logging.getLogger(__name__)

EXCEL_DAYS = (30_000, 60_000)  # From 1982 to 2064, as Excel counts them.
_UNITS = {
    "h|hrs?|hours?": 1,
    "d|days?": 24,
    "m|mins?|minutes?": 1 / 60,
    "s|secs?|seconds?": 1 / 3600,
}
_ABOUT_TIME = re.compile(
    r"(elapsed|time|date|timestamp|datetime|duration|hours?|days?|minutes?|mins?|seconds?)(_\D+)?"
    r"|t(_[a-z]{1,7})?|h"
)
_CLOCK = re.compile(
    r"(?:(\d+)(?:\.| days?,? |d ))?(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([AP]M)?", re.I
)
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}(?!\d)|.*[A-Za-z]{3}.* \d{4}\b")


def names_time(label: str) -> bool:
    return header_role(label) in (Role.TIME, Role.DAY) or bool(
        _ABOUT_TIME.fullmatch(cells.normalise_header(label))
    )


def is_time(cell: str) -> bool:
    return cells.is_number(cell) or bool(_CLOCK.fullmatch(cell) or _DATE.match(cell))


def hours_of(columns: pd.DataFrame) -> Array:
    """Of the columns that tell the time, elapsed time is preferred to a date and a time of day."""
    every = [column for _, column in columns.items()]
    numbers = [own for own in every if own.dtype.kind != "M" and cells.mostly_numbers(own)]
    texts = [own for own in every if not any(own is other for other in numbers)]
    dates = [own for own in texts if _DATE.match(str(own.iloc[0]))]
    clocks = [own for own in texts if not any(own is other for other in dates)]
    # A column that only counts the days cannot tell frames apart.
    if numbers and (not texts or max(own.nunique() for own in numbers) >= texts[0].nunique()):
        column = max(numbers, key=lambda own: (own.nunique(), _unit(str(own.name)) or 0))
        times = cells.as_numbers(column.astype(object).to_frame())[:, 0]
        if (unit := _unit(str(column.name))) is not None:
            return unit * times
        if ((times > EXCEL_DAYS[0]) & (times < EXCEL_DAYS[1])).all():
            log.info(
                "Took %s as Excel's dates. Time 0 is the first frame.", format_names([column.name])
            )
            return 24 * (times - times.min())
        log.info("Took %s as the time in hours.", format_names([column.name]))
        return times
    if not dates:
        return _durations(clocks[0])
    stamps = pd.Series(cells.as_text(dates[0]), name=dates[0].name)
    if clocks and ":" not in stamps.iloc[0] + stamps.iloc[-1]:
        stamps += " " + np.array(cells.as_text(clocks[0]), dtype=object)
    return _since_first(stamps)


def _unit(label: str) -> float | None:
    """The last that the header names, as in `Time (min)` or `elapsedDays`."""
    words = cells.normalise_header(
        re.sub(r"(?i)^(times?|elapsed)(?=[a-z]{3}|[dh]$)", "", label)
    ).split("_")
    found = (
        hours for word in words[::-1] for unit, hours in _UNITS.items() if re.fullmatch(unit, word)
    )
    return next(found, None)


def _durations(column: pd.Series) -> Array:
    if column.dtype.kind == "m" or not _CLOCK.fullmatch(str(column.iloc[0])):
        return in_hours(column.rename("time_h"))
    hours = np.empty(len(column))
    for row, cell in enumerate(cells.as_text(column)):
        if not (match := _CLOCK.fullmatch(cell)):
            raise _unreadable(column, row)
        days, hour, minutes, seconds = (float(part or 0) for part in match.groups()[:4])
        hour = hour % 12 + 12 * (match[5].upper() == "PM") if match[5] else hour
        hours[row] = 24 * days + hour + minutes / 60 + seconds / 3600
    if hours.max() < 24 and (midnights := np.diff(hours, prepend=hours[0]) < -12).any():
        log.info("%s holds times of day. Time 0 is the first frame.", format_names([column.name]))
        return hours + 24 * midnights.cumsum() - hours[0]
    return hours


def _since_first(stamps: pd.Series) -> Array:
    """02/03 and 03/03 are a day apart in one reading and a month in the other: the day is right."""
    iso = re.match(r"\d{4}", stamps.iloc[0])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That a date has only one reading.
        readings = [
            pd.to_datetime(stamps, format=form, dayfirst=first, errors="coerce", utc=True)
            for form, first in ([("ISO8601", False)] if iso else [])
            + [(None, False), (None, not iso), ("mixed", False), ("mixed", not iso)]
        ]
    dates = min(readings, key=lambda own: (own.isna().sum(), own.max() - own.min()))
    if dates.isna().any():
        raise _unreadable(stamps, int(dates.isna().argmax()))
    log.info("Time 0 is the first frame, %s.", stamps.iloc[int(dates.argmin())])
    return ((dates - dates.min()) / pd.Timedelta(hours=1)).to_numpy()


def _unreadable(column: pd.Series, row: int) -> InputError:
    return InputError(
        f"row {row + 1}, column {format_names([column.name])}: {format_names([column.iloc[row]])} is not a time "
        "like the others. Correct it, or remove the row."
    )
