"""Whether each condition's clock runs."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from circakit.errors import InputError
from circakit.plots import style
from circakit.stats.circular import DAY_H, circular_difference
from circakit.timing.result import TimeStamps

MARGIN_H = 3


def clock_groups(stamps: TimeStamps) -> Figure:
    """The result of `time_stamps` with a sheet: each condition's times, shift and strength."""
    if not isinstance(stamps, TimeStamps) or stamps.groups is None or stamps.design is None:
        raise InputError("give the result of circakit.time_stamps(table, samples=sheet).")
    groups, design = stamps.groups, stamps.design
    figure, (times, shifts, strengths) = style.panels(3, 3, (3.5, max(3, 0.25 * len(groups))))
    timed, rows = design.stated_time_h.notna().any(), np.arange(len(groups))
    for row, name in enumerate(groups.condition):
        own = (design.condition == name).to_numpy()
        across = design.stated_time_h[own] % DAY_H if timed else np.full(own.sum(), row)
        told = stamps.results.time_h[own]
        # A sample of 0 h that reads 23 h is drawn an hour under its line, not a day above it.
        nearest: pd.Series = circular_difference(told, across) + across
        told = told.mask(timed & nearest.between(-MARGIN_H, DAY_H + MARGIN_H), nearest)
        times.plot(across, told, "o", color=style.colour(row), markersize=4, alpha=0.7)
    hours = range(0, 25, 6)
    times.set(
        ylabel="Time that the sample reads (h)",
        yticks=hours,
        ylim=(-MARGIN_H - 1, DAY_H + MARGIN_H + 1),
    )
    if timed:
        times.plot([0, DAY_H], [0, DAY_H], color=style.GREY, linestyle=":")
        times.set(xlabel="Stated time (h)", xticks=hours)
    else:
        times.set(xlabel="Condition", xticks=[], xlim=(-0.5, len(groups) - 0.5))
    _intervals(shifts, groups[["shift_h", "shift_low_h", "shift_high_h"]].to_numpy(), usual=0)
    _intervals(strengths, groups[["strength", "strength_low", "strength_high"]].to_numpy(), usual=1)
    labels = [
        f"{style.short(name or 'all')}\n{verdict}"
        if len(groups) < 7
        else f"{style.short(name)}: {verdict}"
        for name, verdict in zip(groups.condition, groups.verdict, strict=True)
    ]
    shifts.set_yticks(rows, labels, parse_math=False)
    reach = max(MARGIN_H, *np.abs(shifts.get_xlim()))
    shifts.set(xlabel="Shift (h; ahead is positive)", xlim=(-reach, reach))
    strengths.set_yticks(rows, [""] * len(rows))
    strengths.set(xlabel="Strength", xlim=(0, None))
    return figure


def _intervals(panel: Axes, estimates: np.ndarray, usual: float) -> None:
    panel.axvline(usual, color=style.GREY, linestyle=":")
    for row, (value, low, high) in enumerate(estimates):
        panel.plot([low, high], [row, row], color=style.colour(row), linewidth=2)
        panel.plot(value, row, "o", color=style.colour(row))
    panel.set_ylim(len(estimates) - 0.5, -0.5)
