"""What the cells of a row or column show it to be: dates, times of day, a counter, or a design.

A header says what a column is meant to hold (`roles.py`). Where there is none, or it could mean
several things, numbers are taken for times only on the evidence that these functions weigh.
"""

import re
from collections.abc import Iterable

import numpy as np

from circakit.stats.arrays import Array
from circakit.tables import cells

# As 26:30, 8h30, 1.02:30:00, "1 day, 2:30:00", 2:30 PM or 2pm.
CLOCK_TIME = re.compile(
    r"(?:(\d+)(?:\.| days?,? |d ))?"
    r"(\d+)(?:[:h](\d\d)(?::(\d\d(?:\.\d+)?))?|(?= ?[AP]M))(?: ?([AP]M))?",
    re.IGNORECASE,
)
SECONDS = re.compile(r"(\d+(?:\.\d+)?) ?s(?:ecs?)?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# This only recognises that a cell starts with a date. It is pandas that reads it.
DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    r"(?:\d{1,4}([-/.])\d\d?\1\d{1,4}"  # 2021-03-01 or 1.3.21
    rf"|\d{{1,4}}[-/. ]{{0,2}}{_MONTH}[-/., ]{{0,2}}\d{{2,4}}"  # 1 Mar 21
    rf"|{_MONTH}\.? +\d\d?,? (?:[\d:]+ (?:[a-z]+ )?)?\d{{4}}"  # March 1, 2021
    r"|\d{8}T\d+)(?!\d)",
    re.IGNORECASE,
)
# A shorter run of 1, 2, 3 could be measurements.
SHORTEST_COUNTER = 6
# Few time courses start this late, whereas animals and readings are often numbered from here up.
LATEST_FIRST_HOUR = 100
# Few are sampled for over two weeks, whereas a day in minutes, or from 0800 to 2000, spans more.
LONGEST_UNSTATED_SPAN = 14 * 24


def could_be_time(cell: str) -> bool:
    """Say whether a cell is a number, a duration, a time of day or a date."""
    return cells.is_number(cell) or bool(CLOCK_TIME.fullmatch(cell) or DATE.match(cell))


def is_date_and_time(cell: str) -> bool:
    """Say whether a cell is a date with a time of day."""
    return bool(DATE.match(cell) and re.search(r"(?i)\d:\d\d|\dT\d|\d ?[AP]M", cell))


def clock_hours(match: re.Match[str]) -> float:
    """Convert a match of CLOCK_TIME to hours."""
    days, hours, minutes, seconds = (float(part or 0) for part in match.groups()[:4])
    if am_or_pm := match[5]:
        hours = hours % 12 + (12 if am_or_pm.upper() == "PM" else 0)
    return 24 * days + hours + minutes / 60 + seconds / 3600


def is_counter(
    entries: Iterable[object], starts: Iterable[int] = (0, 1), shortest: int = SHORTEST_COUNTER
) -> bool:
    """Say whether cells count up by one, from one of `starts`, and are at least `shortest`."""
    length, offsets = 0, set(starts)
    for length, cell in enumerate(entries, 1):
        text = str(cell).removesuffix(".0")
        offsets = {start for start in offsets if text == str(start + length - 1)}
        if not offsets:
            return False
    return length >= shortest


def are_serial(numbers: Array) -> bool:
    """Say whether the distinct numbers are 1, 2, 3 and so on, in any order."""
    distinct = np.unique(numbers)
    return np.array_equal(distinct, np.arange(len(distinct)) + 1)


def is_sampling_design(numbers: Array) -> bool:
    """Say whether bare numbers are laid out as hours are: by a regular step, or in replicates.

    A run of 1, 2, 3 counts something, and scattered whole numbers name something.
    """
    distinct = np.unique(numbers)
    if len(distinct) < 2:
        return True
    if are_serial(distinct):
        return False
    steps = np.diff(distinct)
    usual_step = np.sort(steps)[len(steps) // 2]
    is_regular = np.isclose(steps, usual_step, rtol=0.1).mean() > 0.5
    if distinct[0] >= LATEST_FIRST_HOUR:
        return bool(is_regular and usual_step != 1)
    # Times such as 2, 6, 10, 22 lie on a grid with gaps, and nothing is numbered 0 or 6.5.
    are_whole = (distinct % 1 == 0).all()
    on_grid = not are_whole or distinct[0] <= 0 or np.gcd.reduce(steps.astype(int)) > 1
    return bool(is_regular or on_grid or len(numbers) >= 1.5 * len(distinct))
