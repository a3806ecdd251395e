"""One look for every figure, in colour-blind-safe colours: Okabe and Ito's, then Paul Tol's."""

import re
from collections.abc import Sequence
from math import ceil, floor, tau
from typing import Any, Literal

import matplotlib
import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, MultipleLocator

from circakit.errors import wrong_type
from circakit.files import PathLike
from circakit.stats.circular import DAY_H

BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY, BLACK = "#CC79A7", "#56B4E9", "#888888", "#000000"
COLOURS = (
    *(BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, BLACK),
    *("#332288", "#999933", "#882255", "#DDCC77"),
)
RED_TEXT = "#A84600"  # RED itself is too pale to read.
NIGHT = "#eeeeee"

Night = bool | tuple[float, float]


class Figure(matplotlib.figure.Figure):
    """Saves its text as text, which a drawing program can edit."""

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        editable: Any = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none"}
        with matplotlib.rc_context(editable | {"svg.hashsalt": "circakit"}):
            super().savefig(*arguments, **keywords)


def panels(
    count: int, columns: int, size: tuple[float, float] = (3.2, 2.8), share: bool = False
) -> tuple[Figure, list[Axes]]:
    """`size` is that of one panel, in inches."""
    columns = min(count, columns)
    rows = ceil(count / columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows + 0.4), layout="constrained")
    axes: list[Axes] = []
    for place in range(count):
        first = axes[0] if share and axes else None
        panel = figure.add_subplot(rows, columns, place + 1, sharex=first, sharey=first)
        panel.spines[["top", "right"]].set_visible(False)
        panel.set_prop_cycle(color=COLOURS)
        panel.tick_params(labelleft=not (share and place % columns))
        axes.append(panel)
    return figure, axes


def clock_face(cycle: float, size: tuple[float, float]) -> tuple[Figure, Any]:
    """Polar axes that run clockwise from hour 0 at the top."""
    figure = Figure(figsize=size, layout="constrained")
    panel: Any = figure.add_subplot(projection="polar", theta_offset=tau / 4, theta_direction=-1)
    marks = np.arange(8) / 8
    panel.set_xticks(tau * marks, [f"{hour:.3g} h" for hour in cycle * marks])
    panel.grid(color="#dddddd")
    panel.set_axisbelow(True)
    panel.spines["polar"].set_color(GREY)
    return figure, panel


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def short(name: object) -> str:
    """Both ends are kept, since long names tend to differ at the last."""
    text = re.sub(r"[\x00-\x1f]", " ", str(name))
    return text if len(text) <= 32 else f"{text[:20]}…{text[-11:]}"


def time_axis(panel: Axes, first: float, last: float, night: Night = False, most: int = 8) -> None:
    """Ticks at 6 h, or at 12 h or whole days if they would crowd. `night` is its hours, or True."""
    if last - first >= 12:
        steps = [6, 12, DAY_H * ceil((last - first) / DAY_H / most)]
        step = next(each for each in steps if (last - first) / each <= most)
        panel.xaxis.set_major_locator(MultipleLocator(step))
    else:
        panel.xaxis.set_major_locator(MaxNLocator(most, steps=[1, 2, 3, 6, 10]))
    panel.set_xlabel("Time (h)")
    if hours := night_hours(night):
        limits = panel.get_xlim()
        for day in range(floor(first / DAY_H) - 1, floor(last / DAY_H) + 1):
            dusk = day * DAY_H + hours[0]
            panel.axvspan(dusk, dusk + hours[1], color=NIGHT, zorder=0, linewidth=0)
        panel.set_xlim(limits)


def night_hours(night: Night) -> tuple[float, float] | None:
    """Its start and its length."""
    if isinstance(night, bool):
        return (DAY_H / 2, DAY_H / 2) if night else None
    if not isinstance(night, tuple | list) or len(night) != 2:
        raise wrong_type("night", night, "True, or the hours of dusk and dawn, as in (14, 24)")
    return night[0] % DAY_H, (night[1] - night[0]) % DAY_H


def key(figure: matplotlib.figure.Figure, marks: Sequence[Any], names: Sequence[str]) -> None:
    """A legend beside the axes. Users' names stay text, with any `$` or leading `_`."""
    box = figure.legend(marks, names, loc="outside right upper", frameon=False, fontsize=8)
    for text in box.get_texts():
        text.set_parse_math(False)


def title(panel: Axes, text: str) -> None:
    panel.set_title(text, fontsize=10, parse_math=False)


def label_all(figure: matplotlib.figure.Figure, x: str, y: str) -> None:
    figure.supxlabel(x, fontsize=10)
    figure.supylabel(y, fontsize=10)


def legend(panel: Axes, place: Literal["best", "upper right", "lower right"] = "best") -> None:
    panel.legend(frameon=False, fontsize=8, loc=place)


def save(figure: matplotlib.figure.Figure, path: PathLike) -> None:
    figure.savefig(path, dpi=300)
