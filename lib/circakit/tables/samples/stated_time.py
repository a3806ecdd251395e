"""The ZT or CT that a sample's record states. Times since a treatment are never read."""

import re

import numpy as np

from circakit.stats.circular import DAY_H
from circakit.tables.formats.series_matrix import SeriesHeader

LATEST_HOUR = 100
_CLOCK_TIME = re.compile(
    r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=ZT)))(zt|ct)[ _:=-]{0,2}(\d+(?:\.\d+)?)"
    r"(?!\d|\.\d|:\d| ?- ?\d\d| to \d)",
    re.IGNORECASE,
)
_NAMED_KEY = re.compile(
    r"(?:zeitgeber|circadian[ _]time)[^:,;]{0,30}:\s*(\d+(?:\.\d+)?)"
    r"\s*(?:h|hrs?|hours?)?\s*(?:$|[,;])",
    re.IGNORECASE,
)
_ABOUT_RHYTHMS = re.compile(r"circadian|diurnal|zeitgeber|rhythm|time of day", re.IGNORECASE)


def stated_times(header: SeriesHeader) -> list[float]:
    """Times of day; NaN where a record states none, or more than one."""
    return [hour % DAY_H for hour in stated_hours(header)]


def stated_hours(header: SeriesHeader) -> list[float]:
    """The same on the study's own time axis: CT30 stays 30, even beside ZT6."""
    keys = ("title", "source_name_ch1", "characteristics_ch1")
    records = [
        [c for own in cells for c in own] for cells in zip(*map(header.cells, keys), strict=True)
    ]
    mentions = [[mention for cell in record for mention in _mentions(cell)] for record in records]
    trust_ct = _ct_is_time({hour for own in mentions for kind, hour in own if kind == "ct"}, header)
    hours = [[hour for kind, hour in own if kind != "ct" or trust_ct] for own in mentions]
    return [max(own) if len({hour % DAY_H for hour in own}) == 1 else np.nan for own in hours]


def _mentions(cell: str) -> list[tuple[str, float]]:
    found = [(kind.lower(), float(hour)) for kind, hour in _CLOCK_TIME.findall(cell)]
    found += [("key", float(hour)) for hour in _NAMED_KEY.findall(cell)]
    return [(kind, hour) for kind, hour in found if hour < LATEST_HOUR]


def _ct_is_time(hours: set[float], header: SeriesHeader) -> bool:
    """CT26 and CT2A are tumour lines, and CT1, CT2, CT4 are usually controls."""
    others = sorted(hours - {26})
    if not others or (len(others) > 1 and others == list(range(1, len(others) + 1))):
        return False
    spread_over_a_day = (others[0] == 0 or others[-1] >= 12) and (np.diff(others) > 1).all()
    return bool(spread_over_a_day or _ABOUT_RHYTHMS.search(header.series_text))
