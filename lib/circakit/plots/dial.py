"""The figure of samples' estimated times of day."""

from math import tau

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from circakit.plots import style
from circakit.plots.arguments import results_table
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.timing.result import TimeStamps

MOST_NUMBERED_SAMPLES = 24
STATUS_COLOURS = {"ok": style.BLUE, "uncertain": style.ORANGE}
DIAL_RADIUS = 1.06  # The outermost sample is at 1.


def dial(stamps: TimeStamps | pd.DataFrame) -> Figure:
    """Draw the result of `clock` or `geo`: a ring for each timed sample, with its 90% interval."""
    table = results_table(stamps, "stamps", {"time_h", "low_h"}, "circakit.clock(...) or geo(...)")
    human = table.attrs.get("species") == "human"
    timed = table.dropna(subset="time_h")
    numbered = len(timed) <= MOST_NUMBERED_SAMPLES
    angles = _angles(timed.time_h)
    radii = np.linspace(1, 0.3, len(timed) + 1)[:-1]
    colours = timed.status.map(STATUS_COLOURS).tolist()

    figure, panel = style.clock_face(DAY_H, size=(7.4, 4.8))
    _shade_night(panel, human)
    has_intervals = timed.low_h.notna().any()
    if has_intervals:
        _draw_intervals(panel, timed, radii, colours)
    panel.scatter(angles, radii, s=110 if numbered else 10, c=colours, zorder=3, linewidths=0)

    handles = [Line2D([], [], color=colour, marker="o") for colour in STATUS_COLOURS.values()]
    labels = list(STATUS_COLOURS)
    if numbered:
        samples = zip(
            style.distinct_labels(timed["sample"]), timed.status, angles, radii, strict=True
        )
        for number, (sample, status, angle, radius) in enumerate(samples, start=1):
            ink = "white" if status == "ok" else "black"
            panel.text(angle, radius, number, color=ink, size=7, ha="center", va="center")
            handles.append(Line2D([], [], linestyle=""))
            labels.append(f"{number}  {sample}")
    panel.set(ylim=(0, DIAL_RADIUS), yticks=[])
    style.figure_legend(figure, handles, labels)
    clock = "wall clock" if human else "ZT"
    interval = " and 90% interval" if has_intervals else ""
    style.set_title(panel, f"Time of day ({clock}){interval}; the night is shaded")
    return figure


def _shade_night(panel: Axes, human: bool) -> None:
    """Shade 23:00 to 07:00 for people, and ZT12 to ZT24 for mice."""
    middle_h, length_h = (3, 8) if human else (18, 12)
    middle, width = middle_h * tau / DAY_H, length_h * tau / DAY_H
    panel.bar(middle, DIAL_RADIUS, width=width, color="#f0f0f0", zorder=0)


def _draw_intervals(panel: Axes, timed: pd.DataFrame, radii: Array, colours: list[str]) -> None:
    """Draw each sample's interval as an arc, clockwise from its low end to its high end."""
    low, high = _angles(timed.low_h), _angles(timed.high_h)
    angles = low[:, None] + np.outer((high - low) % tau, np.linspace(0, 1, 90))
    arcs = np.stack(np.broadcast_arrays(angles, radii[:, None]), axis=2)  # (samples, points, 2)
    width = np.clip(70 / (len(timed) + 1), 0.3, 4)
    panel.add_collection(LineCollection(list(arcs), colors=colours, linewidths=width, alpha=0.45))


def _angles(hours: pd.Series) -> Array:
    return hours.to_numpy(float) * tau / DAY_H
