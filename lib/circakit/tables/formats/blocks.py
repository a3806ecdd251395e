"""Finding a table of measurements among a file's other lines: settings, other tables, a footer.

This serves every instrument's export. The lines are cut into blocks wherever a new header stands
apart from what is above it. One block is chosen, and what follows its last row is left out.
"""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from statistics import fmean
from typing import NamedTuple

from circakit.errors import InputError, format_names, option
from circakit.tables import roles
from circakit.tables.cells import normalise_header, same_header
from circakit.tables.evidence import could_be_time, is_counter
from circakit.tables.formats.lines import (
    PREVIEW_CELLS,
    Kind,
    Line,
    column_kinds,
    filled_cells,
    find_header,
    heads_numbers,
    is_all_words,
    kinds_of,
    spread_sample,
)
from circakit.tables.roles import Role, header_role

# Beside the largest block, one with under this share of its numbers holds settings or a summary.
LEAST_SHARE_OF_LARGEST = 0.1
_VALUES = (Kind.NUMBER, Kind.TIME)


class Block(NamedTuple):
    """A header and its rows."""

    title: str  # The line of one cell above it, or else where it starts.
    lines: list[Line]
    note: str = ""  # What else the file holds, for the user.

    @property
    def size(self) -> float:
        """About how many numbers its rows hold."""
        counts = [
            kinds_of(row).count(Kind.NUMBER) * max(len(filled_cells(row)) / PREVIEW_CELLS, 1)
            for row in spread_sample(self.lines[1:])
        ]
        return fmean(counts or [0]) * (self.lines[-1].number - self.lines[0].number)

    def has_column(self, name: str) -> bool:
        """Say whether the header has this name."""
        return any(same_header(cell, name) for cell in self.lines[0].cells)


class _Shape(NamedTuple):
    """What a block's rows are like, to tell them from the notes below."""

    kinds: list[Kind]  # What each column mostly holds.
    width: int

    def fits(self, line: Line) -> list[bool]:
        """Say of each filled cell in a column of values whether it is like the others there."""
        pairs = zip(kinds_of(line), self.kinds, strict=False)
        return [
            kind is usual for kind, usual in pairs if usual in _VALUES and kind is not Kind.EMPTY
        ]

    def is_surely_row(self, line: Line) -> bool:
        """Say whether a line has values in their places, and is long or starts with one."""
        fits, filled = self.fits(line), filled_cells(line)
        is_long = 2 * len(filled) > self.width
        if not all(fits):
            return is_long and len(filled) > 2 and any(fits)  # A row with a fault, to be refused.
        return bool(fits) and (is_long or could_be_time(filled[0]))

    def could_be_row(self, line: Line, above: Line) -> bool:
        """Say whether a short line is a row with gaps. A phrase is one only if it has values."""
        fits = self.fits(line)
        is_phrase = re.search(r"[\s:#]", filled_cells(line)[0])
        if not fits:
            return not is_phrase and len(line.cells) >= len(above.cells)
        return all(fits) and (not is_phrase or line.number == above.number + 1)


def find_block(lines: list[Line], wanted: str | None) -> Block:
    """Find the table among lines that are not empty. `wanted` is its title, or a column's name."""
    starts = [0, *(i for i in _after_breaks(lines) if _starts_block(lines, i))]
    blocks: dict[str, Block] = {}
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        start += find_header(lines[start:stop], ["time_h"])
        title = _title_above(lines, start) or f"line {lines[start].number}"
        title = f"{title} {len(blocks) + 1}" if title in blocks else title
        if stop < len(lines) and _title_above(lines, stop):
            stop = max(stop - 1, start + 1)
        blocks[title] = Block(title, _without_footer(lines[start:stop]))

    block, others = _choose_block(list(blocks.values()), wanted)
    if others:
        titles = format_names(other.title for other in others)
        note = f"Took the table {block.title!r}. For {titles}, give {option('value')}."
        return block._replace(note=note)
    if below := [line for line in lines if line.number > block.lines[-1].number]:
        names = format_names((filled_cells(line)[0] for line in below), 3)
        note = f"Left out what follows the table, from line {below[0].number}: {names}."
        return block._replace(note=note)
    return block


def _title_above(lines: list[Line], position: int) -> str:
    """Return the line above, if it has only one cell, or else empty text."""
    above = filled_cells(lines[position - 1]) if position else []
    return above[0] if len(above) == 1 else ""


def _after_breaks(lines: list[Line]) -> Iterator[int]:
    """Yield the position of each line that follows a blank line or a title."""
    for position, ((number, above), line) in enumerate(pairwise(lines), 1):
        is_row = len(above) > 1 and above[0] and above[1]  # This settles most lines cheaply.
        if line.number > number + 1 or (not is_row and _title_above(lines, position)):
            yield position


def _starts_block(lines: list[Line], position: int) -> bool:
    """Say whether a line after a break is the first of a header."""
    above, line = lines[position - 1], lines[position]
    filled = filled_cells(line)
    if len(filled) < 2 or (not _title_above(lines, position) and _is_upper_header(above, line)):
        return False
    corner = filled[0]
    is_time = header_role(corner) is Role.TIME and not roles.could_be_gene_symbol(corner)
    # A header may number the cycles, or a plate's columns.
    counts_cycles = is_counter(filled[1:], starts=[1])
    is_grid = not normalise_header(line.cells[0]) and filled[:2] == ["1", "2"]
    return is_time or counts_cycles or is_grid or heads_numbers(lines, position)


def _is_upper_header(above: Line, line: Line) -> bool:
    """Say whether a line of words reaches so far over the next that the two may be one header."""
    reach = max(i for i, cell in enumerate(above.cells, 1) if cell)
    is_wide = len(above.cells) == len(line.cells) and 2 * reach > len(filled_cells(line))
    return is_wide and is_all_words(above)


def _without_footer(lines: list[Line]) -> list[Line]:
    """Cut a block after its last row: the last that is sure, and any that could follow it."""
    shape = _Shape(column_kinds(lines[1:]), len(filled_cells(lines[0])))
    from_last = range(len(lines), 1, -1)
    stop = next((i for i in from_last if shape.is_surely_row(lines[i - 1])), len(lines))
    while stop < len(lines) and shape.could_be_row(lines[stop], above=lines[stop - 1]):
        stop += 1
    # A run that was stopped early lists its remaining frames, empty, at 0:00:00.
    while stop > 2 and filled_cells(lines[stop - 1]) in (["0:00:00"], ["00:00:00"]):
        stop -= 1
    return lines[:stop]


def _choose_block(blocks: list[Block], wanted: str | None) -> tuple[Block, list[Block]]:
    """Return the block to read, and the others that the user might have meant.

    Unless `wanted` says which, that is the first with qPCR's thresholds, or else the first of
    luminescence, or else the first of the largest, give or take a few gaps.
    """
    sizes = {block.title: block.size for block in blocks}
    largest = max(sizes.values())

    def has_thresholds(block: Block) -> bool:
        return sizes[block.title] > 0 and any(map(roles.is_threshold_column, block.lines[0].cells))

    tables = [
        block
        for block in blocks
        if sizes[block.title] >= LEAST_SHARE_OF_LARGEST * largest or has_thresholds(block)
    ]
    choices = tables
    if wanted is not None:
        if titled := [block for block in blocks if same_header(block.title, wanted)]:
            return titled[0], []
        choices = [block for block in tables if block.has_column(wanted)]
        if not choices and len(tables) > 1:
            titles = format_names(block.title for block in tables)
            raise InputError(f"has no read {wanted!r}, only {titles}, and no column of that name.")
    choices = choices or tables
    chosen = next(
        chain(
            filter(has_thresholds, choices),
            (block for block in choices if "lum" in block.title.lower()),
            (block for block in choices if sizes[block.title] >= 0.9 * largest),
            choices,
        )
    )
    return chosen, [block for block in tables if block is not chosen and len(block.lines) > 2]
