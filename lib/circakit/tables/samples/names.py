"""Times and groups from the samples' names. Where names have two readings, neither is chosen.

A name such as `liver_WT_ZT4_b_rep2` is parsed into a time (ZT4), a group (liver_WT), and suffixes
after the time that may number the replicates (b). Words such as `rep2` are dropped.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase

import numpy as np

from circakit.errors import InputError, format_names, option
from circakit.stats.circular import DAY_H
from circakit.tables.evidence import (
    CLOCK_TIME,
    DATE,
    LONGEST_UNSTATED_SPAN,
    are_serial,
    clock_hours,
    is_date_and_time,
    is_sampling_design,
)
from circakit.tables.formats.programs import short_name
from circakit.tables.roles import Role, header_role

# A larger number in a name is an identifier.
LATEST_HOUR_IN_NAME = 5000

_HOUR = r"(?P<hour>-?\d+)(?:[.,](?P<decimals>\d+))?"
_UNIT = r"(?P<unit>[ _]?(?:hours?|hrs?|h)(?![a-z]))"
_WORD_START = r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z]{2})))"  # As in liverZT4.
# The ways of writing a time, in order of trust: ZT4, 4h, T4, and a bare 4.
_TIME_STYLES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_WORD_START}(?P<clock>ZT|CT|LD|DD|LL)[ _]?{_HOUR}{_UNIT}?",
        rf"(?<![a-z\d.,])(?:X|T)?(?!(?<=\w)-){_HOUR}{_UNIT}",
        rf"(?<![a-z])(?:time[ _.]?point|time|hour|TP|T|H(?!2O))[ _.]?{_HOUR}",
        rf"^X?{_HOUR}(?=$|[ _-]+(?:r|rep|replicate)?[ _.]?\d{{1,2}}$|[ _-][a-z]$)",
    )
]
# As 4:30, 4:30 PM or 4pm.
_CLOCK_IN_NAME = re.compile(
    r"(?<![\d:])(\d{1,4}:[0-5]\d(?::[0-5]\d)?(?: ?[ap]m)?)(?![\d:])h?"
    r"|(?<![^ _])((?:1[0-2]|0?[1-9]) ?(?-i:[ap]m|[AP]M))(?![^ _])",
    re.IGNORECASE,
)
# As 30min, or 1 h 30 min.
_MINUTES = re.compile(
    r"(?<![a-z\d.,])(?:(\d+) ?h(?:rs?)? ?)?(\d+(?:\.\d+)?)[ _]?min(?:ute)?s?(?![a-z])",
    re.IGNORECASE,
)
_OTHER_UNIT = re.compile(
    r"[ _]?(?:min(?:ute)?s?|days?|weeks?|sec)(?![a-z])|:\d\d|p\d|m$", re.IGNORECASE
)
_REPLICATE = re.compile(r"(?<![a-z])(?:bio)?rep(?:licate)?[ _.-]?(?:\d+|[a-z](?![a-z]))", re.I)
# A suffix that surely counts samples: a number, alone or after a letter or word known to count.
_COUNTING_SUFFIX = re.compile(r"(?:[bmnrs]|mouse|animal|sample)?\d+", re.IGNORECASE)
# A suffix with any other single letter, which could mark a replicate as well as a group.
_LETTER_SUFFIX = re.compile(r"[a-z]?\d*[a-z]?(?<![a-z]{2})", re.IGNORECASE)
_ILLUMINA_NUMBER = re.compile(r"_s\d+$")  # The sequencer's own number for a sample.


class SheetNeededError(InputError):
    """The names do not settle the times. A command that takes no sheet gives only the `cause`."""

    cause = ""


@dataclass(frozen=True)
class _ParsedName:
    """The parts of a sample's name."""

    name: str
    hour: str  # The time's digits before any point.
    decimals: str  # Those after it, which may be a fraction or a replicate's number.
    clock: str  # ZT, CT and so on, if the name has one.
    surely_hours: bool  # The name has a clock or a unit, so its number is no serial number.
    group: str
    suffixes: tuple[str, ...]  # The letters and numbers after the time.


def holds_time(label: str, *, explicit: bool = False) -> bool:
    """Say whether a label holds a time. If `explicit`, a bare number does not count as one."""
    if is_date_and_time(label):
        return True
    text = _simplify(label)
    styles = _TIME_STYLES[:-1] if explicit else _TIME_STYLES
    matches = (style.search(text) for style in styles)
    return any(match and float(match["hour"]) <= LATEST_HOUR_IN_NAME for match in matches)


def holds_time_of_day(name: str) -> bool:
    """Say whether a name's time is read off the clock, as 08:00 is and ZT8:00 is not."""
    return bool(_CLOCK_IN_NAME.search(name)) and not _TIME_STYLES[0].search(name)


def find_time_headers(headers: Sequence[str], could_be_samples: Sequence[str] = ()) -> list[int]:
    """Return the positions of the headers that hold a time, or ask for a sheet if none does."""
    # A workbook's date at midnight has no time of day, so beside others a bare date counts too.
    are_dated = any(map(is_date_and_time, headers))
    positions = [
        i
        for i, header in enumerate(headers)
        if (are_dated and DATE.match(header)) or _parse_name(header)
    ]
    if not positions:
        problem = f"no header holds a time, such as ZT4 or 18: {format_names(headers)}"
        if len(set(headers)) < len(headers):  # As BioDare2 heads its traces.
            problem += ". If these are a reporter's traces, use `circakit period`"
        raise ask_for_sheet(problem, could_be_samples)
    return positions


def times_from_names(names: Sequence[str]) -> list[float]:
    """Read each sample's time, in hours, from its name."""
    parsed = _parse_names(names)
    times = _resolve_times(parsed)
    if not any(sample.surely_hours for sample in parsed):
        _check_are_hours(names, times)
    return times


def groups_from_names(names: Sequence[str]) -> list[str]:
    """Read each sample's group from its name. If there is only one, it is empty text."""
    parsed = _parse_names(names)
    times = _resolve_times(parsed)
    parsed = _add_clocks_to_groups(parsed, times)
    _check_suffixes(parsed, times)
    # Case does not tell groups apart, and a group's first spelling is kept.
    spellings = {sample.group.lower(): sample.group for sample in reversed(parsed)}
    if len(spellings) == 1:
        return [""] * len(parsed)

    stems = {re.sub(r"[\d_]+", "", group) for group in spellings}
    if len(stems) < len(spellings) or "" in stems:
        raise _two_readings(spellings.values(), "could be replicates or conditions", names)
    hours_by_group = defaultdict(set)
    for sample, time in zip(parsed, times, strict=True):
        hours_by_group[sample.group.lower()].add(time % DAY_H)
    if sum(map(len, hours_by_group.values())) == len(set().union(*hours_by_group.values())):
        raise _two_readings(spellings.values(), "share no time, so could be one series", names)

    spellings = _drop_shared_words(spellings)
    return [spellings[sample.group.lower()] for sample in parsed]


def ask_for_sheet(cause: str, names: Sequence[str], verb: str = "Give") -> InputError:
    """Make an error that asks for a sample sheet, and shows how one would begin."""
    samples = [name for name in names if header_role(name) is Role.OTHER]
    rows = "".join(f"\n  {name[:40]},<hours>,<optional>" for name in samples[:2])
    error = SheetNeededError(
        f"{cause}. {verb} a sample sheet ({option('samples')}), with a row for each sample:"
        f"\n  sample,time_h,condition{rows}"
    )
    error.cause = cause
    return error


def _simplify(name: str) -> str:
    """Remove a program's additions from a name, and rewrite 4:30 and 270min as 4.5h."""

    def from_clock(match: re.Match[str]) -> str:
        clock = CLOCK_TIME.fullmatch(match[1] or match[2])
        return f"{clock_hours(clock):.5f}h" if clock else match[0]

    text = _CLOCK_IN_NAME.sub(from_clock, short_name(name[:500]))
    # Beside another time, minutes tell of a treatment.
    if (match := _MINUTES.search(text)) and not any(
        style.search(_MINUTES.sub("", text)) for style in _TIME_STYLES[:2]
    ):
        hours = float(match[1] or 0) + float(match[2]) / 60
        return f"{text[: match.start()]}{hours:.5f}h{text[match.end() :]}"
    return text


def _parse_names(names: Sequence[str]) -> list[_ParsedName]:
    parsed = [_parse_name(name) for name in names]
    untimed = [name for name, sample in zip(names, parsed, strict=True) if sample is None]
    if untimed:
        cause = f"there is no time, such as ZT4 or 18, in {format_names(untimed)}"
        raise ask_for_sheet(cause, untimed)
    return [sample for sample in parsed if sample is not None]


def _parse_name(name: str) -> _ParsedName | None:
    """Parse a name by the most trusted style that fits it. Return None if it holds no time."""
    if holds_time_of_day(name) and DATE.search(name):
        raise ask_for_sheet(f"{format_names([name])} holds a date among other words", [name])
    text = _simplify(name)
    for style in _TIME_STYLES:
        if matches := list(style.finditer(text)):
            break
    else:
        return None
    if len(matches) > 1:
        raise ask_for_sheet(f"the header {format_names([name])} holds two times", [name])
    parts = matches[0].groupdict()
    before, after = text[: matches[0].start()], text[matches[0].end() :]
    if after.startswith("/"):
        return None  # A half-life, t1/2.
    if _OTHER_UNIT.match(after) or (parts.get("unit") and after[:1].isdigit()):
        raise ask_for_sheet(f"the time in {format_names([name])} is not in plain hours", [name])

    group_words = _split_words(before)
    suffixes = []
    for word in _split_words(after):
        if _COUNTING_SUFFIX.fullmatch(word) or _LETTER_SUFFIX.fullmatch(word):
            suffixes.append(word.lower())
        else:
            group_words.append(word)
    return _ParsedName(
        name=name,
        hour=parts["hour"],
        decimals=parts["decimals"] or "",
        clock=(parts.get("clock") or "").upper(),
        surely_hours=bool(parts.get("clock") or parts.get("unit")),
        group="_".join(group_words),
        suffixes=tuple(suffixes),
    )


def _split_words(text: str) -> list[str]:
    """Split text into words, keeping a genotype's +/- and dropping words such as rep2."""
    return re.findall(r"(?:[^\W_]|[+-]/[+-]|[+-]$)+", _REPLICATE.sub("", text))


def _resolve_times(parsed: list[_ParsedName]) -> list[float]:
    """Convert the names' times to hours, which takes a look at all of them together."""
    if all(sample.clock and sample.hour.startswith("-") for sample in parsed):
        # In ZT-0, ZT-4 and so on, that is a hyphen and no minus.
        parsed = [replace(sample, hour=sample.hour[1:]) for sample in parsed]
    if _decimals_are_replicates(parsed):
        return [float(sample.hour) for sample in parsed]
    return [float(f"{sample.hour}.{sample.decimals}0") for sample in parsed]


def _decimals_are_replicates(parsed: list[_ParsedName]) -> bool:
    """Tell `CT2.1, CT2.2`, replicates of hour 2, from `LD6.5`, half past six; or refuse to."""
    decimals_by_hour: dict[tuple[str, str], set[str]] = defaultdict(set)
    for sample in parsed:
        decimals_by_hour[sample.group, sample.hour].add(sample.decimals)
    numberings = [decimals - {""} for decimals in decimals_by_hour.values() if decimals != {""}]
    if not any("1" in decimals for decimals in numberings):
        return False
    count_from_one = all(
        decimals == {str(i + 1) for i in range(len(decimals))} for decimals in numberings
    )
    most_per_hour = max(map(len, decimals_by_hour.values()))
    if count_from_one and 1 < most_per_hour < 9:
        return True
    # Nobody takes ten replicates every hour, but instruments do read every six minutes.
    hours = sorted({int(hour) for _, hour in decimals_by_hour})
    is_instrument = most_per_hour >= 10 and (np.diff(hours) == 1).all()
    if not is_instrument and (most_per_hour > 1 or count_from_one):
        names = [sample.name for sample in parsed if sample.decimals]
        raise ask_for_sheet(
            f"in {format_names(names)}, the digits after the point could be replicates or "
            "fractions",
            names,
        )
    return False


def _check_are_hours(names: Sequence[str], times: list[float]) -> None:
    """Refuse bare numbers that could be serial numbers, or a first row of measurements."""
    distinct = np.unique(times)
    if len(distinct) > 1 and are_serial(distinct):
        raise ask_for_sheet(f"{format_names(names)} could be hours or sample numbers", names)
    steps = np.diff(distinct)
    mostly_rising = len(times) < 2 or (np.diff(times) < 0).mean() < 0.25
    evenly_spaced = np.allclose(steps, steps[:1])
    if np.abs(distinct).max() > LATEST_HOUR_IN_NAME or not (mostly_rising or evenly_spaced):
        cause = f"{format_names(names)} do not look like hours (is the header missing?)"
        raise ask_for_sheet(cause, names)
    if np.ptp(distinct) > LONGEST_UNSTATED_SPAN:
        cause = f"{format_names(names)} could be minutes or times of day. Write them as 4h or 04:00"
        raise ask_for_sheet(cause, names, verb="Or give")
    if not is_sampling_design(np.array(times)):
        numbers = format_names(f"{number:g}" for number in distinct)
        cause = (
            f"{numbers} could number the animals or samples. If they are hours, write them as 4h"
        )
        raise ask_for_sheet(cause, names, verb="Or give")


def _add_clocks_to_groups(parsed: list[_ParsedName], times: list[float]) -> list[_ParsedName]:
    """Make clocks that share a time groups: LD0 and DD0 are two, but ZT20 and CT24 are one."""
    clock_times = {(sample.clock, time) for sample, time in zip(parsed, times, strict=True)}
    if len(clock_times) == len(set(times)):
        return parsed
    return [replace(sample, group=f"{sample.group}_{sample.clock}".strip("_")) for sample in parsed]


def _check_suffixes(parsed: list[_ParsedName], times: list[float]) -> None:
    """Refuse suffixes that could be groups. A, B, C alone are taken to letter the replicates."""
    suffixes = ["_".join(sample.suffixes) for sample in parsed]
    if all(_ILLUMINA_NUMBER.search(suffix) for suffix in suffixes):
        suffixes = [_ILLUMINA_NUMBER.sub("", suffix) for suffix in suffixes]
    letters = [re.sub(r"[\d_]+", "", suffix) for suffix in suffixes]
    if all(re.fullmatch(r"\d*_?[a-z]?", suffix) for suffix in suffixes):
        start_the_alphabet = ascii_lowercase.startswith("".join(sorted(set(letters))))
        numbers = {suffix.rstrip("_" + ascii_lowercase) for suffix in suffixes}
        if start_the_alphabet and len(numbers) == 1:
            return
    not_counts = [
        "_".join(word for word in sample.suffixes if not _COUNTING_SUFFIX.fullmatch(word))
        for sample in parsed
    ]
    _refuse_recurring_tags(parsed, letters, times)
    _refuse_recurring_tags(parsed, not_counts, times)


def _refuse_recurring_tags(parsed: list[_ParsedName], tags: list[str], times: list[float]) -> None:
    """Refuse a group in which two of the samples' tags are each seen at most of the times."""
    times_by_group: dict[str, dict[str, set[float]]] = defaultdict(lambda: defaultdict(set))
    for sample, tag, time in zip(parsed, tags, times, strict=True):
        times_by_group[sample.group.lower()][tag].add(time)
    for times_by_tag in times_by_group.values():
        n_times = len(set().union(*times_by_tag.values()))
        recurring = [tag for tag, tag_times in times_by_tag.items() if 2 * len(tag_times) > n_times]
        if len(recurring) > 1:
            meaning = "sexes" if set(recurring) == {"m", "f"} else "conditions"
            names = [sample.name for sample in parsed]
            raise _two_readings(recurring, f"could be {meaning} or replicates", names)


def _drop_shared_words(groups: dict[str, str]) -> dict[str, str]:
    """Shorten liver_WT and liver_KO to WT and KO, if every group keeps a name of its own."""
    words = {key: group.split("_") for key, group in groups.items()}
    shared = set.intersection(*map(set, words.values()))
    short = {key: "_".join(word for word in words[key] if word not in shared) for key in groups}
    return short if all(short.values()) and len(set(short.values())) == len(short) else groups


def _two_readings(words: Iterable[str], cause: str, names: Sequence[str]) -> InputError:
    return ask_for_sheet(
        f"{format_names(sorted(words))} in the names {cause}. For one series, give "
        f"{option('by', 'none')}",
        names,
        verb="Or give",
    )
