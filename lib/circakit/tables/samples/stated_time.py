"""The ZT or CT that a GEO sample's record states. Times since a treatment are never read."""

import re
from typing import NamedTuple

import numpy as np

from circakit.stats.circular import DAY_H
from circakit.tables.formats.series_matrix import SeriesHeader

# A larger number after ZT or CT is an identifier.
LATEST_STATED_HOUR = 100
# As ZT4 or CT 18, but no range such as ZT4-8.
_ZT_OR_CT = re.compile(
    r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=ZT)))(zt|ct)[ _:=-]{0,2}(\d+(?:\.\d+)?)"
    r"(?!\d|\.\d|:\d| ?- ?\d\d| to \d)",
    re.IGNORECASE,
)
# As "zeitgeber time: 4 h".
_SPELLED_OUT = re.compile(
    r"(?:zeitgeber|circadian[ _]time)[^:,;]{0,30}:\s*(\d+(?:\.\d+)?)"
    r"\s*(?:h|hrs?|hours?)?\s*(?:$|[,;])",
    re.IGNORECASE,
)
_ABOUT_RHYTHMS = re.compile(r"circadian|diurnal|zeitgeber|rhythm|time of day", re.IGNORECASE)


class _Mention(NamedTuple):
    """A time that a sample's record mentions."""

    hour: float
    is_ct: bool  # The letters CT have other meanings, so these are in doubt.


def stated_times(header: SeriesHeader) -> list[float]:
    """Return each sample's time of day, or NaN where its record states none, or more than one."""
    return [hour % DAY_H for hour in stated_hours(header)]


def stated_hours(header: SeriesHeader) -> list[float]:
    """Return the stated times on the study's time axis: CT30 stays 30, even beside ZT6."""
    mentions_by_sample: list[list[_Mention]] = [[] for _ in header.samples]
    for key in ("title", "source_name_ch1", "characteristics_ch1"):
        for mentions, entries in zip(mentions_by_sample, header.cells(key), strict=True):
            for entry in entries:
                mentions.extend(_find_mentions(entry))
    ct_hours = {hour for mentions in mentions_by_sample for hour, is_ct in mentions if is_ct}
    trust_ct = _ct_is_time(ct_hours, header)

    times = []
    for mentions in mentions_by_sample:
        hours = [hour for hour, is_ct in mentions if trust_ct or not is_ct]
        agree = len({hour % DAY_H for hour in hours}) == 1
        times.append(max(hours) if agree else np.nan)
    return times


def _find_mentions(text: str) -> list[_Mention]:
    mentions = [
        _Mention(float(hour), is_ct=clock.lower() == "ct")
        for clock, hour in _ZT_OR_CT.findall(text)
    ]
    mentions += [_Mention(float(hour), is_ct=False) for hour in _SPELLED_OUT.findall(text)]
    return [mention for mention in mentions if mention.hour < LATEST_STATED_HOUR]


def _ct_is_time(ct_hours: set[float], header: SeriesHeader) -> bool:
    """Decide whether CT means circadian time in this series.

    CT26 and CT2A are tumour lines, and CT1, CT2, CT4 are usually controls.
    """
    hours = sorted(ct_hours - {26})
    if not hours or (len(hours) > 1 and hours == list(range(1, len(hours) + 1))):
        return False
    spread_over_a_day = (hours[0] == 0 or hours[-1] >= 12) and (np.diff(hours) > 1).all()
    return bool(spread_over_a_day or _ABOUT_RHYTHMS.search(header.series_text))
