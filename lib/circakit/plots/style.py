"""One look for every figure: its colours, panels, axes and legends.

Text that may hold a user's names is drawn with `parse_math=False`, here and in the figures, since
matplotlib would read a `$` in it as the start of a formula.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, zip_longest
from math import ceil, floor, tau
from operator import itemgetter
from typing import Any, Final, Literal

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.ticker import MaxNLocator, MultipleLocator

from circakit.errors import wrong_type
from circakit.files import PathLike
from circakit.stats.circular import DAY_H

# These are safe for colour-blind readers: Okabe and Ito's colours, and then four of Paul Tol's.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY, BLACK = "#CC79A7", "#56B4E9", "#888888", "#000000"
INDIGO, OLIVE, WINE, SAND = "#332288", "#999933", "#882255", "#DDCC77"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, BLACK, INDIGO, OLIVE, WINE, SAND)
RED_TEXT = "#A84600"  # RED itself is too pale to read.
DARK_GREY = "#666666"
PALE_GREY = "#eeeeee"
# The look of a line that marks no change, chance or a target.
REFERENCE_LINE: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 0.8}

# The usual layout measures labels before it makes a panel square or round, and so can clip them.
FIXED_ASPECT_LAYOUT: Final = "compressed"

# Whether to shade the night from 12 to 24 h, or else the hours of dusk and dawn.
Night = bool | tuple[float, float]


class EditableFigure(Figure):
    """A figure that saves its text as text, which a drawing program can edit, or at 300 dpi."""

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        settings: Any = {
            "pdf.fonttype": 42,  # TrueType.
            "ps.fonttype": 42,
            "savefig.dpi": 300,
            "svg.fonttype": "none",
            "svg.hashsalt": "circakit",  # Without a fixed salt, an SVG's ids differ at each save.
        }
        with matplotlib.rc_context(settings):
            super().savefig(*arguments, **keywords)


def panels(
    count: int, columns: int, size: tuple[float, float] = (3.2, 2.8), share: bool = False
) -> tuple[Figure, list[Axes]]:
    """Make a figure of `count` panels, in at most so many columns.

    `size` is one panel's width and height in inches. With `share`, all have the same limits.
    """
    columns = min(count, columns)
    rows = ceil(count / columns)
    width, height = size
    figure = EditableFigure(figsize=(width * columns, height * rows + 0.4), layout="constrained")
    axes: list[Axes] = []
    for index in range(count):
        first = axes[0] if share and axes else None
        panel = figure.add_subplot(rows, columns, index + 1, sharex=first, sharey=first)
        panel.spines[["top", "right"]].set_visible(False)
        panel.set_prop_cycle(color=PALETTE)
        starts_row = index % columns == 0
        panel.tick_params(labelleft=starts_row or not share)
        axes.append(panel)
    return figure, axes


def clock_face(cycle: float, size: tuple[float, float], night: Night = False) -> tuple[Figure, Any]:
    """Make a figure with polar axes that run clockwise, from hour 0 at the top."""
    figure = EditableFigure(figsize=size, layout=FIXED_ASPECT_LAYOUT)
    return figure, add_clock_face(figure, cycle, night)


def add_clock_face(figure: FigureBase, cycle: float, night: Night = False) -> Any:
    """Fill a figure, or a part of one, with a clock face of radius 1."""
    panel: Any = figure.add_subplot(
        projection="polar", theta_offset=tau / 4, theta_direction=-1, rlim=(0, 1)
    )
    eighths = np.arange(8) / 8
    panel.set_xticks(tau * eighths, [f"{hour:.3g} h" for hour in cycle * eighths])
    panel.grid(color="#dddddd")
    panel.set_axisbelow(True)
    panel.spines["polar"].set_color(GREY)
    if hours := night_hours(night):
        dusk, length = np.array(hours) * tau / cycle
        panel.bar(
            dusk,
            1,
            length,
            align="edge",
            color=PALE_GREY,
            zorder=0,
            transform=panel.get_xaxis_transform(),
        )
    return panel


def message(text: str) -> Figure:
    """Make the figure that stands in where there is nothing to draw, and says why."""
    figure = EditableFigure(figsize=(5.2, 1))
    figure.text(0.5, 0.35, text, ha="center")
    return figure


def colour(index: int) -> str:
    """Pick a colour from the palette, starting again when it runs out."""
    return PALETTE[index % len(PALETTE)]


def shorten(name: object, most_letters: int = 32) -> str:
    """Make a name into a short label, with no control characters.

    Both ends are kept, since long names tend to differ at the end.
    """
    text = re.sub(r"[\x00-\x1f]", " ", str(name))
    if len(text) <= most_letters:
        return text
    end = (most_letters + 1) // 3
    return f"{text[: most_letters - end - 1]}…{text[-end:]}"


def distinct_labels(names: Iterable[object], most_letters: int = 32) -> list[str]:
    """Shorten names that are shown together. If any is too long, what they all share goes first."""
    texts = list(map(str, names))
    if len(set(texts)) > 1 and max(map(len, texts)) > most_letters:
        # Words and numbers stay whole, so that well_10 and well_11 do not become 0 and 1.
        words = [re.findall(r"[^\W_]+|[\W_]+", text) for text in texts]
        columns = list(zip_longest(*words, fillvalue=""))
        shared = [len(set(column)) == 1 for column in columns]
        texts = [_without_shared(own, shared) for own in words]
    return [shorten(text, most_letters) for text in texts]


def _without_shared(words: Sequence[str], shared: Sequence[bool]) -> str:
    """Put an ellipsis in place of each run of `shared` words that is longer than a separator."""
    parts = []
    for is_shared, run in groupby(zip(words, shared, strict=False), key=itemgetter(1)):
        text = "".join(word for word, _ in run)
        parts.append("…" if is_shared and len(text) > 1 else text)
    return "".join(parts)


def time_axis(
    panel: Axes, first: float, last: float, night: Night = False, most_ticks: int = 8
) -> None:
    """Set up an x axis of hours, and shade any nights.

    Ticks are 6 h apart, or 12 h or whole days if they would crowd. A short span gets finer ones.
    """
    span = last - first
    if span >= 12:
        steps = [6, 12, DAY_H * ceil(span / DAY_H / most_ticks)]
        step = next(step for step in steps if span / step <= most_ticks)
        panel.xaxis.set_major_locator(MultipleLocator(step))
    else:
        panel.xaxis.set_major_locator(MaxNLocator(most_ticks, steps=[1, 2, 3, 6, 10]))
    panel.set_xlabel("Time (h)")
    if hours := night_hours(night):
        dusk, length = hours
        limits = panel.get_xlim()
        for day in range(floor(first / DAY_H) - 1, floor(last / DAY_H) + 1):
            start = day * DAY_H + dusk
            panel.axvspan(start, start + length, color=PALE_GREY, zorder=0, linewidth=0)
        panel.set_xlim(limits)  # The shading must not widen the axis.


def night_hours(night: Night) -> tuple[float, float] | None:
    """Give the hour of dusk and the length of the night, or None if it is not to be shaded."""
    if isinstance(night, bool):
        return (DAY_H / 2, DAY_H / 2) if night else None
    if not isinstance(night, tuple | list) or len(night) != 2:
        raise wrong_type("night", night, "True, or the hours of dusk and dawn, as in (14, 24)")
    dusk, dawn = night
    return dusk % DAY_H, (dawn - dusk) % DAY_H


def set_title(panel: Axes, text: str, size: float = 10) -> None:
    """Give one panel a title."""
    # Left to find the height, matplotlib measures every label again. A clock face needs that.
    height = None if panel.name == "polar" else 1
    panel.set_title(text, y=height, fontsize=size, parse_math=False)


def name_rows(panel: Axes, heights: Iterable[float], names: Iterable[str]) -> None:
    """Write names down the left of a panel. As ticks, many names take far longer to draw."""
    panel.set_yticks([])
    beside, _, _ = panel.get_yaxis_text1_transform(pad_points=3)
    for y, name in zip(heights, names, strict=True):
        panel.text(0, y, name, transform=beside, size=7, ha="right", va="center", parse_math=False)


def label_all(figure: Figure, x: str, y: str) -> None:
    """Label the x and y axes once for all the panels."""
    figure.supxlabel(x, fontsize=10)
    figure.supylabel(y, fontsize=10)


def figure_legend(figure: Figure, handles: Sequence[Any], names: Sequence[str]) -> None:
    """Add a legend beside the panels. Names are shown as given, with any `$` or leading `_`."""
    legend = figure.legend(handles, names, loc="outside right upper", frameon=False, fontsize=8)
    for text in legend.get_texts():
        text.set_parse_math(False)


def panel_legend(
    panel: Axes, corner: Literal["best", "upper right", "lower right"] = "best"
) -> None:
    """Add a legend inside a panel, from the labels of its lines."""
    panel.legend(frameon=False, fontsize=8, loc=corner)


def save(figure: Figure, path: PathLike) -> None:
    """Write a figure at 300 dpi, in the format that the path's ending names."""
    figure.savefig(path, dpi=300)
