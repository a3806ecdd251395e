"""Reducing LumiCycle's and BioTek Gen5's exports to a column of times and one for each trace."""

import logging
import re
from collections.abc import Sequence
from itertools import islice, takewhile

from circakit.errors import InputError, format_names, option
from circakit.tables.cells import normalise_header
from circakit.tables.formats.lines import Line, pad_cells
from circakit.tables.traces.plates import well_position

log = logging.getLogger(__name__)

# Gen5's settings take some 50 lines, and the layout of 1,536 wells up to 100 more.
LONGEST_PREAMBLE = 300
_DURATION = re.compile(r"\d+:\d\d:\d\d")


def extract_traces(lines: list[Line], plate_read: str | None) -> list[Line] | None:
    """Cut the table of traces out of an instrument's export. Return None for any other file.

    Gen5 can measure a plate in several ways, which it calls reads; `plate_read` names one.
    """
    for position, line in enumerate(lines[:LONGEST_PREAMBLE]):
        headers = [normalise_header(cell) for cell in line.cells[:6]]
        if "time_days" in headers and "counts_sec" in headers:
            time_at, counts_at = headers.index("time_days"), headers.index("counts_sec")
            return _extract_lumicycle(lines[position:], time_at, counts_at)
        if _starts_gen5_read(lines, position):
            return _extract_gen5(lines[_choose_gen5_read(lines, plate_read) :])
    return None


def _extract_lumicycle(lines: list[Line], time_at: int, counts_at: int) -> list[Line]:
    table = [Line(lines[0].number, ["time_days", "counts/sec"])]
    for number, row in lines[1:]:
        if normalise_header(_first_filled(row)[0]) == "baseline":
            continue  # This is the header's last field, which wraps to a line of its own.
        if len(row) <= max(time_at, counts_at):
            raise InputError(f"line {number} of this LumiCycle file is cut short. Remove it.")
        table.append(Line(number, [row[time_at], row[counts_at]]))
    return table


def _first_filled(row: Sequence[str]) -> list[str]:
    """Return the first four cells that are not empty. Gen5 indents its tables."""
    return list(islice(filter(None, row), 4))


def _starts_gen5_read(lines: list[Line], position: int) -> bool:
    """Say whether a read's table starts here: Time, a temperature and wells, across or down.

    One without the temperature counts only if a title stands above it.
    """
    across = _first_filled(lines[position].cells)
    if len(across) < 3 or across[0] != "Time":
        return False
    down = [_first_filled(line.cells)[0] for line in lines[position : position + 3]]
    below = _first_filled(lines[position + 1].cells) if position + 1 < len(lines) else []
    has_title = position > 0 and len(_first_filled(lines[position - 1].cells)) == 1

    def is_read(names: list[str], times: list[str]) -> bool:
        if len(names) < 3 or not any(map(_DURATION.fullmatch, times)):
            return False
        return names[1].startswith("T°") or (has_title and well_position(names[1]) is not None)

    return is_read(names=across, times=below) or is_read(names=down, times=across)


def _choose_gen5_read(lines: list[Line], wanted: str | None) -> int:
    """Return where the wanted read starts, or by default the first read of luminescence."""
    starts: dict[str, int] = {}
    for position in range(len(lines)):
        if _starts_gen5_read(lines, position):
            title = _first_filled(lines[position - 1].cells)[0] if position else "read"
            starts[f"{title} {len(starts) + 1}" if title in starts else title] = position
    if wanted is not None:
        if wanted not in starts:
            raise InputError(
                f"this Gen5 export has no read {wanted!r}, only {format_names(starts)}."
            )
        return starts[wanted]
    chosen = next((title for title in starts if "lum" in title.lower()), next(iter(starts)))
    if len(starts) > 1:
        others = format_names(title for title in starts if title != chosen)
        log.warning("Took Gen5's read %r. For %s, give %s.", chosen, others, option("value"))
    return starts[chosen]


def _extract_gen5(lines: list[Line]) -> list[Line]:
    """Cut out the read that starts at the first line, with a row for each frame."""
    indent, width = lines[0].cells.index("Time"), len(lines[0].cells)
    header, *body = (Line(number, pad_cells(row, width)[indent:]) for number, row in lines)
    if _DURATION.fullmatch(header.cells[1]):  # The times run across, with a row for each well.
        rows = (line.cells for line in body)
        wells = takewhile(lambda row: row[0].startswith("T°") or well_position(row[0]), rows)
        transposed = zip(header.cells, *wells, strict=True)
        header, *body = [Line(header.number, list(row)) for row in transposed]
    frames = takewhile(lambda line: _DURATION.fullmatch(line.cells[0]), body)
    # A run that was stopped early lists its remaining frames, empty, at 0:00:00.
    return [header, *(line for line in frames if any(line.cells[1:]))]
