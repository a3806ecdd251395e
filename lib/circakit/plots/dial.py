"""Estimated times of day."""

from math import tau

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from circakit.plots import style
from circakit.plots.given import table_of
from circakit.stats.circular import DAY_H
from circakit.timing.result import TimeStamps

MOST_NAMED = 24
COLOURS = {"ok": style.BLUE, "uncertain": style.ORANGE}


def dial(stamps: TimeStamps | pd.DataFrame) -> Figure:
    """The result of `clock` or `geo`: a ring for each timed sample, with its 90% interval."""
    table = table_of(stamps, "stamps", {"time_h", "low_h"}, "circakit.clock(...) or geo(...)")
    timed = table.dropna(subset="time_h")
    named, rings = len(timed) <= MOST_NAMED, np.linspace(1, 0.3, len(timed) + 1)[:-1]
    figure, panel = style.clock_face(DAY_H, (8.5, 6))
    human = table.attrs.get("species") == "human"
    middle_h, length_h = (3, 8) if human else (18, 12)
    panel.bar(middle_h * tau / DAY_H, 1.06, width=length_h * tau / DAY_H, color="#f0f0f0", zorder=0)
    time, low, high = (
        timed[n].to_numpy(float) * tau / DAY_H for n in ("time_h", "low_h", "high_h")
    )
    angles = low[:, None] + np.outer((high - low) % tau, np.linspace(0, 1, 90))
    arcs = np.stack(np.broadcast_arrays(angles, rings[:, None]), axis=2)
    colours, width = timed.status.map(COLOURS).tolist(), np.clip(70 / (len(timed) + 1), 0.3, 4)
    panel.add_collection(LineCollection(list(arcs), colors=colours, linewidths=width, alpha=0.45))
    panel.scatter(time, rings, s=110 if named else 10, c=colours, zorder=3, linewidths=0)
    marks = [Line2D([], [], color=colour, marker="o") for colour in COLOURS.values()]
    names = list(COLOURS)
    for ring, (sample, status) in enumerate(
        timed[["sample", "status"]].to_numpy() if named else []
    ):
        ink = "white" if status == "ok" else "black"
        panel.text(time[ring], rings[ring], ring + 1, color=ink, size=7, ha="center", va="center")
        marks.append(Line2D([], [], linestyle=""))
        names.append(f"{ring + 1}  {style.short(sample)}")
    panel.set(ylim=(0, 1.06), yticks=[])
    style.key(figure, marks, names)
    zero = "wall clock" if human else "ZT"
    style.title(panel, f"Time of day ({zero}) and 90% interval; the night is shaded")
    return figure
