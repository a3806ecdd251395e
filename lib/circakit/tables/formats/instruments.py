"""LumiCycle's and BioTek Gen5's exports, as a column of times and a column for each trace."""

import logging
import re
from collections.abc import Sequence
from itertools import islice, takewhile

from circakit.errors import InputError, format_names, option
from circakit.tables.cells import normalise_header
from circakit.tables.traces.plates import well_position

log = logging.getLogger(__name__)

Line = tuple[int, list[str]]
# Gen5's settings take some 50 lines, and the layout of 1,536 wells up to 100 more.
PREVIEW_LINES = 300
_DURATION = re.compile(r"\d+:\d\d:\d\d")


def as_plain(lines: list[Line], read: str | None) -> list[Line] | None:
    """None unless an instrument wrote these lines. `read` names one of Gen5's reads."""
    for at, (_, row) in enumerate(lines[:PREVIEW_LINES]):
        keys = list(map(normalise_header, row[:6]))
        if "time_days" in keys and "counts_sec" in keys:
            return _lumicycle(lines[at:], keys.index("time_days"), keys.index("counts_sec"))
        if _opens_read(lines, at):
            return _gen5(lines, read)
    return None


def _lumicycle(lines: list[Line], days: int, counts: int) -> list[Line]:
    """The header's last field, Baseline, wraps to a line of its own."""
    (first, _), *body = lines
    body = [
        (number, row) for number, row in body if normalise_header(_filled(row)[0]) != "baseline"
    ]
    if short := [number for number, row in body if len(row) <= max(days, counts)]:
        raise InputError(f"line {short[0]} of this LumiCycle file is cut short. Remove it.")
    return [(first, ["time_days", "counts/sec"])] + [(n, [r[days], r[counts]]) for n, r in body]


def _filled(row: Sequence[str]) -> list[str]:
    return list(islice(filter(None, row), 4))


def _opens_read(lines: list[Line], at: int) -> bool:
    """Time, a temperature and wells, across or down. Without the temperature, a title is above."""
    across = _filled(lines[at][1])
    if len(across) < 3 or across[0] != "Time":
        return False
    down = [_filled(row)[0] for _, row in lines[at : at + 3]]
    titled = at > 0 and len(_filled(lines[at - 1][1])) == 1
    first = lines[at + 1][1] if at + 1 < len(lines) else []
    return any(
        len(names) > 2
        and (names[1].startswith("T°") or (titled and well_position(names[1]) is not None))
        and any(map(_DURATION.fullmatch, times))
        for names, times in ((across, _filled(first)), (down, across))
    )


def _gen5(lines: list[Line], wanted: str | None) -> list[Line]:
    reads: dict[str, int] = {}
    for at in (at for at in range(len(lines)) if _opens_read(lines, at)):
        name = _filled(lines[at - 1][1])[0] if at else "read"
        reads[f"{name} {len(reads) + 1}" if name in reads else name] = at
    if wanted is not None and wanted not in reads:
        raise InputError(f"this Gen5 export has no read {wanted!r}, only {format_names(reads)}.")
    chosen = wanted or next((name for name in reads if "lum" in name.lower()), next(iter(reads)))
    if wanted is None and len(reads) > 1:
        others = format_names(name for name in reads if name != chosen)
        log.warning("Took Gen5's read %r. For %s, give %s.", chosen, others, option("value"))

    block = lines[reads[chosen] :]
    left, width = block[0][1].index("Time"), len(block[0][1])
    (number, header), *rest = ((n, (row + [""] * width)[left:width]) for n, row in block)
    if _DURATION.fullmatch(header[1]):  # A row for each well.
        wells = takewhile(
            lambda row: row[0][:2] == "T°" or well_position(row[0]), (r for _, r in rest)
        )
        header, *frames = map(list, zip(header, *wells, strict=True))
        rest = [(number, frame) for frame in frames]
    body = takewhile(lambda line: _DURATION.fullmatch(line[1][0]), rest)
    # A run that was stopped early lists its remaining reads, empty, at 0:00:00.
    return [(number, header), *(line for line in body if any(line[1][1:]))]
