"""Times and groups from the samples' names. Where names have two readings, neither is chosen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase

import numpy as np

from circakit.errors import InputError, format_names, option
from circakit.stats.circular import DAY_H
from circakit.tables.formats.programs import short_name

LATEST_HOUR = 5000

_HOUR = r"(?P<hour>-?\d+)(?:[.,](?P<digits>\d+))?"
_UNIT = r"(?P<unit>[ _]?(?:hours?|hrs?|h)(?![a-z]))"
_WORD_START = r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z]{2})))"  # As in liverZT4.
# In order of trust. The first names a clock, so its number cannot be a sample's serial number.
_STYLES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_WORD_START}(?P<clock>ZT|CT|LD|DD|LL)[ _]?{_HOUR}{_UNIT}?",
        rf"(?<![a-z\d.,])(?:X|T)?(?!(?<=\w)-){_HOUR}{_UNIT}",
        rf"(?<![a-z])(?:time[ _.]?point|time|hour|TP|T|H)[ _.]?{_HOUR}",
        rf"^X?{_HOUR}(?=$|[ _-]+(?:r|rep|replicate)?[ _.]?\d{{1,2}}$|[ _-][a-z]$)",
    )
]
_ON_A_CLOCK = re.compile(r"(?<![\d:])(\d{1,4}):([0-5]\d)(?::([0-5]\d))?(?![\d:]| ?[ap]m)h?", re.I)
_REPLICATE = re.compile(r"(?<![a-z])(?:bio)?rep(?:licate)?[ _.-]?(?:\d+|[a-z](?![a-z]))", re.I)
# After the time, a number, or one with a letter or word that is known to count samples.
_COUNT = re.compile(r"(?:[bmnrs]|mouse|animal|sample)?\d+", re.IGNORECASE)
# Any other letter there could mark a replicate as well as a group.
_MARK = re.compile(r"[a-z]?\d*[a-z]?(?<![a-z]{2})", re.IGNORECASE)
_ILLUMINA = re.compile(r"_s\d+$")  # The sequencer's own number for a sample.
_OTHER_UNIT = re.compile(
    r"[ _]?(?:min(?:ute)?s?|days?|weeks?|sec)(?![a-z])|:\d\d|p\d|m$", re.IGNORECASE
)


@dataclass(frozen=True)
class _Header:
    label: str
    hour: str
    digits: str
    clock: str  # ZT, CT and so on, if the header names one.
    explicit: bool  # The header itself says that its number is a time.
    group: str
    marks: tuple[str, ...]  # The letters and numbers after the time.


def holds_time(label: str, *, in_words: bool = False) -> bool:
    """`in_words` leaves out bare numbers, which could as well be identifiers."""
    text = _plain(label)
    matches = (style.search(text) for style in (_STYLES[:-1] if in_words else _STYLES))
    return any(match and float(match["hour"]) <= LATEST_HOUR for match in matches)


def timed_headers(labels: Sequence[str]) -> list[int]:
    """The places of the headers that hold a time."""
    places = [place for place, label in enumerate(labels) if _parse(label)]
    if not places:
        problem = f"no header holds a time, such as ZT4 or 18: {format_names(labels)}"
        if len(set(labels)) < len(labels):  # As BioDare2 heads its traces.
            problem += ". If these are a reporter's traces, use `circakit period`"
        raise ask_for_sheet(problem, labels)
    return places


def times_in(labels: Sequence[str]) -> list[float]:
    found = _parse_all(labels)
    times = _times(found)
    if not any(header.explicit for header in found):
        _check_are_hours(found, times)
    return times


def groups_in(labels: Sequence[str]) -> list[str]:
    """What tells the groups apart; empty text if there is one group."""
    found = _parse_all(labels)
    times = _times(found)
    found = _clocks_as_groups(found, times)
    _check_marks(found, times)
    groups = {header.group.lower(): header.group for header in reversed(found)}
    if len(groups) == 1:
        return [""] * len(found)
    stems = {re.sub(r"[\d_]+", "", group) for group in groups}
    if len(stems) < len(groups) or "" in stems:
        raise _two_readings(groups.values(), "could be replicates or conditions", labels)
    own = defaultdict(set)
    for header, time in zip(found, times, strict=True):
        own[header.group.lower()].add(time % DAY_H)
    if sum(map(len, own.values())) == len(set().union(*own.values())):
        raise _two_readings(groups.values(), "share no time, so could be one series", labels)
    words = {key: group.split("_") for key, group in groups.items()}
    common = set.intersection(*map(set, words.values()))
    names = {key: "_".join(w for w in own if w not in common) for key, own in words.items()}
    distinct = all(names.values()) and len(set(names.values())) == len(names)
    return [(names if distinct else groups)[header.group.lower()] for header in found]


def _plain(label: str) -> str:
    """Without a program's additions, and with 4:30 as 4.5h."""

    def in_hours(match: re.Match[str]) -> str:
        return f"{sum(int(part or 0) / 60**at for at, part in enumerate(match.groups())):.5f}h"

    return _ON_A_CLOCK.sub(in_hours, short_name(label[:500]))


def _parse_all(labels: Sequence[str]) -> list[_Header]:
    found = list(map(_parse, labels))
    if untimed := [label for label, header in zip(labels, found, strict=True) if not header]:
        raise ask_for_sheet(
            f"there is no time, such as ZT4 or 18, in {format_names(untimed)}", untimed
        )
    return list(filter(None, found))


def _parse(label: str) -> _Header | None:
    text = _plain(label)
    for style in _STYLES:
        matches = list(style.finditer(text))
        if not matches:
            continue
        match = matches[0]
        head, tail = text[: match.start()], text[match.end() :]
        if len(matches) > 1:
            raise ask_for_sheet(f"the header {format_names([label])} holds two times", [label])
        if tail.startswith("/"):
            return None  # A half-life, t1/2.
        parts = match.groupdict()
        if _OTHER_UNIT.match(tail) or (parts.get("unit") and tail[:1].isdigit()):
            raise ask_for_sheet(
                f"the time in {format_names([label])} is not in plain hours", [label]
            )
        marks = [word for word in _words(tail) if _COUNT.fullmatch(word) or _MARK.fullmatch(word)]
        return _Header(
            label,
            parts["hour"],
            parts["digits"] or "",
            (parts.get("clock") or "").upper(),
            bool(parts.get("clock") or parts.get("unit")),
            "_".join(_words(head) + [word for word in _words(tail) if word not in marks]),
            tuple(mark.lower() for mark in marks),
        )
    return None


def _words(text: str) -> list[str]:
    return re.findall(r"(?:[^\W_]|[+-]/[+-]|[+-]$)+", _REPLICATE.sub("", text))


def _times(found: list[_Header]) -> list[float]:
    """`CT2.1, CT2.2` are replicates of hour 2, but `LD6.5` is half past six."""
    if all(header.clock and header.hour.startswith("-") for header in found):
        found = [replace(header, hour=header.hour[1:]) for header in found]  # ZT-0, ZT-4: a hyphen.
    endings: dict[tuple[str, str], set[str]] = defaultdict(set)
    for header in found:
        endings[header.group, header.hour].add(header.digits)
    numbered = [digits - {""} for digits in endings.values() if digits != {""}]
    if any("1" in digits for digits in numbered):
        counted = all(digits == set(map(str, range(1, len(digits) + 1))) for digits in numbered)
        repeats = max(map(len, endings.values()))
        if counted and 1 < repeats < 9:
            return [float(header.hour) for header in found]
        # Nobody takes ten replicates every hour, but instruments do read every six minutes.
        hourly = repeats >= 10 and (np.diff(sorted({int(hour) for _, hour in endings})) == 1).all()
        if not hourly and (repeats > 1 or counted):
            labels = [header.label for header in found if header.digits]
            cause = f"in {format_names(labels)}, the digits after the point could be replicates or fractions"
            raise ask_for_sheet(cause, labels)
    return [float(f"{header.hour}.{header.digits}0") for header in found]


def _clocks_as_groups(found: list[_Header], times: list[float]) -> list[_Header]:
    """LD0 and DD0 are two conditions, but ZT20 and then CT24 are one series."""
    clock_times = {(header.clock, time) for header, time in zip(found, times, strict=True)}
    if len(clock_times) == len(set(times)):
        return found
    return [replace(header, group=f"{header.group}_{header.clock}".strip("_")) for header in found]


def _check_marks(found: list[_Header], times: list[float]) -> None:
    """A, B, C alone letter the replicates. Other marks that recur through time could be groups."""
    marks = ["_".join(header.marks) for header in found]
    if all(_ILLUMINA.search(mark) for mark in marks):
        marks = [_ILLUMINA.sub("", mark) for mark in marks]
    letters = [re.sub(r"[\d_]+", "", mark) for mark in marks]
    if all(re.fullmatch(r"\d*_?[a-z]?", mark) for mark in marks):
        used = "".join(sorted(set(letters)))
        numbers = {mark.rstrip("_" + ascii_lowercase) for mark in marks}
        if ascii_lowercase.startswith(used) and len(numbers) == 1:
            return
    unknown = ["_".join(m for m in header.marks if not _COUNT.fullmatch(m)) for header in found]
    for labels in (letters, unknown):
        seen: dict[str, dict[str, set[float]]] = defaultdict(lambda: defaultdict(set))
        for header, label, time in zip(found, labels, times, strict=True):
            seen[header.group.lower()][label].add(time)
        for own in seen.values():
            span = len(set().union(*own.values()))
            recurring = [label for label, at in own.items() if 2 * len(at) > span]
            if len(recurring) > 1:
                kind = "sexes" if set(recurring) == {"m", "f"} else "conditions"
                cause = f"could be {kind} or replicates"
                raise _two_readings(recurring, cause, [header.label for header in found])


def _check_are_hours(found: list[_Header], times: list[float]) -> None:
    labels, distinct = [header.label for header in found], np.unique(times)
    if len(distinct) > 1 and np.array_equal(distinct, np.arange(1, len(distinct) + 1)):
        raise ask_for_sheet(f"{format_names(labels)} could be hours or sample numbers", labels)
    steps = np.diff(distinct)
    in_order = (np.diff(times) < 0).mean() < 0.25 if len(times) > 1 else True
    if np.abs(distinct).max() > LATEST_HOUR or not (in_order or np.allclose(steps, steps[:1])):
        raise ask_for_sheet(
            f"{format_names(labels)} do not look like hours (is the header missing?)", labels
        )


def _two_readings(words: Iterable[str], cause: str, labels: Sequence[str]) -> InputError:
    pool = f"For one series, give {option('by', 'none')}"
    return ask_for_sheet(
        f"{format_names(sorted(words))} in the names {cause}. {pool}", labels, "Or give"
    )


def ask_for_sheet(cause: str, labels: Sequence[str], verb: str = "Give") -> InputError:
    rows = "".join(f"\n  {label[:40]},<hours>,<optional>" for label in labels[:2])
    return InputError(
        f"{cause}. {verb} a sample sheet ({option('samples')}), with a row for each sample:"
        f"\n  sample,time_h,condition{rows}"
    )
