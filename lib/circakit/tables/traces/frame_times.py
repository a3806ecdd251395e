"""The times of a recording's frames: numbers in any unit, durations, times of day, or dates."""

import logging
import re
import warnings

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.stats.arrays import Array
from circakit.tables import cells
from circakit.tables.roles import hours_per_unit, written_unit
from circakit.tables.samples.design import to_hours

log = logging.getLogger(__name__)

# The years 1982 to 2064, in days as Excel counts them.
FIRST_EXCEL_DAY = 30_000
LAST_EXCEL_DAY = 60_000
# As 26:30, 1.02:30:00, "1 day, 2:30:00" or 2:30 PM.
_CLOCK_TIME = re.compile(
    r"(?:(\d+)(?:\.| days?,? |d ))?(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([AP]M)?", re.IGNORECASE
)
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}(?!\d)|.*[A-Za-z]{3}.* \d{4}\b")


def could_be_time(cell: str) -> bool:
    """Say whether a cell is a number, a duration, a time of day or a date."""
    return cells.is_number(cell) or bool(_CLOCK_TIME.fullmatch(cell) or _DATE.match(cell))


def read_frame_times(time_columns: pd.DataFrame, interval_min: float | None) -> Array:
    """Return each row's time in hours, from one or more columns that tell the time.

    Numbers under a bare `Time` are minutes or frames as often as hours. So if the user has given
    `interval_min`, they show only the frames' order and gaps. Any other times must agree with it.
    """
    column = _finest_numeric_column(time_columns)
    if column is None:
        times = _text_to_hours(time_columns)
    else:
        numbers = cells.as_numbers(column.astype(object).to_frame())[:, 0]
        if interval_min and hours_per_unit(str(column.name)) is None:
            return _space_by_interval(numbers, interval_min)
        times = _numbers_to_hours(numbers, str(column.name))
    if interval_min:
        _check_interval(times, interval_min, time_columns.columns)
    return times


def number_frames(times: Array) -> Array:
    """Number rising times from 0 on an even grid, skipping a number for each dropped frame."""
    if len(times) < 2:
        return np.arange(len(times))
    steps = np.diff(times)
    # Times rounded to 0.01 h make one-minute steps of 0.6 or 1.2, so the median would not do.
    usual_step = steps[steps < 1.75 * np.median(steps)].mean()
    return np.append(0, np.cumsum(np.maximum(np.round(steps / usual_step), 1))).astype(int)


def _space_by_interval(numbers: Array, interval_min: float) -> Array:
    is_known = ~np.isnan(numbers)
    distinct, positions = np.unique(numbers[is_known], return_inverse=True)
    times = np.full(len(numbers), np.nan)
    times[is_known] = number_frames(distinct)[positions] * interval_min / 60
    return times


def _check_interval(times: Array, interval_min: float, headers: pd.Index) -> None:
    distinct = np.unique(times[~np.isnan(times)])
    if len(distinct) < 2:
        return
    step_min = 60 * np.ptp(distinct) / number_frames(distinct)[-1]
    if not np.isclose(interval_min, step_min, rtol=0.02):
        raise InputError(
            f"{format_names(headers)} has the times, which step by {step_min:.3g} min, not "
            f"{interval_min:g}. Leave {option('interval')} out."
        )


def _finest_numeric_column(time_columns: pd.DataFrame) -> pd.Series | None:
    """Return the column of elapsed time, which is preferred to a date and a time of day."""
    numeric, textual = [], []
    for _, column in time_columns.items():
        if _holds_numbers(column):
            numeric.append(column)
        else:
            textual.append(column)
    if numeric:
        finest = max(
            numeric, key=lambda column: (column.nunique(), written_unit(str(column.name)) or 0)
        )
        # A column that only counts the days cannot tell frames apart.
        if not textual or finest.nunique() >= textual[0].nunique():
            return finest
    return None


def _holds_numbers(column: pd.Series) -> bool:
    return column.dtype.kind != "M" and cells.mostly_numbers(column)


def _text_to_hours(time_columns: pd.DataFrame) -> Array:
    """Read durations or times of day, or dates with the time of day beside or within them."""
    textual = [column for _, column in time_columns.items() if not _holds_numbers(column)]
    dates = [column for column in textual if _DATE.match(str(column.iloc[0]))]
    clock_times = [column for column in textual if not _DATE.match(str(column.iloc[0]))]
    if not dates:
        return _durations_to_hours(clock_times[0])
    stamps = pd.Series(cells.required_text(dates[0]), name=dates[0].name)
    if clock_times and ":" not in stamps.iloc[0] + stamps.iloc[-1]:
        stamps += " " + np.array(cells.required_text(clock_times[0]), dtype=object)
    return _dates_to_hours(stamps)


def _numbers_to_hours(numbers: Array, header: str) -> Array:
    unit = hours_per_unit(header)
    if unit is None and ((numbers > FIRST_EXCEL_DAY) & (numbers < LAST_EXCEL_DAY)).all():
        log.info("Took %s as Excel's dates. Time 0 is the first frame.", format_names([header]))
        return 24 * (numbers - numbers.min())
    if unit in (None, 1) and written_unit(header) is None:
        log.info("Took %s as the time in hours.", format_names([header]))
    return (unit or 1) * numbers


def _durations_to_hours(column: pd.Series) -> Array:
    """Convert durations, or times of day that may pass midnight, to hours."""
    if column.dtype.kind == "m" or not _CLOCK_TIME.fullmatch(str(column.iloc[0])):
        return to_hours(column.rename("time_h"))
    times = np.empty(len(column))
    for row, cell in enumerate(cells.required_text(column)):
        if not (match := _CLOCK_TIME.fullmatch(cell)):
            raise _unreadable_time(column, row)
        days, hours, minutes, seconds = (float(part or 0) for part in match.groups()[:4])
        if am_or_pm := match[5]:
            hours = hours % 12 + (12 if am_or_pm.upper() == "PM" else 0)
        times[row] = 24 * days + hours + minutes / 60 + seconds / 3600
    passed_midnight = np.diff(times, prepend=times[0]) < -12
    if times.max() < 24 and passed_midnight.any():
        log.info("%s holds times of day. Time 0 is the first frame.", format_names([column.name]))
        return times + 24 * passed_midnight.cumsum() - times[0]
    return times


def _dates_to_hours(stamps: pd.Series) -> Array:
    """Convert dates to hours since the earliest.

    02/03 and 03/03 are a day apart in one reading and a month apart in the other. Of the readings
    that parse most dates, the one that makes the recording shortest is taken.
    """
    attempts: list[tuple[str | None, bool]]  # A format for pandas, and whether the day is first.
    if re.match(r"\d{4}", stamps.iloc[0]):
        attempts = [("ISO8601", False), (None, False), ("mixed", False)]
    else:
        attempts = [(None, False), (None, True), ("mixed", False), ("mixed", True)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas warns where a date has only one reading.
        readings = [
            pd.to_datetime(stamps, format=form, dayfirst=day_first, errors="coerce", utc=True)
            for form, day_first in attempts
        ]
    dates = min(readings, key=lambda dates: (dates.isna().sum(), dates.max() - dates.min()))
    if dates.isna().any():
        raise _unreadable_time(stamps, int(dates.isna().argmax()))
    log.info("Time 0 is the first frame, %s.", stamps.iloc[int(dates.argmin())])
    return ((dates - dates.min()) / pd.Timedelta(hours=1)).to_numpy()


def _unreadable_time(column: pd.Series, row: int) -> InputError:
    return InputError(
        f"row {row + 1}, column {format_names([column.name])}: {format_names([column.iloc[row]])} "
        "is not a time like the others. Correct it, or remove the row."
    )
