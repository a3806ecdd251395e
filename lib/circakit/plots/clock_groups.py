"""The figure of whether each condition's clock runs."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from circakit.errors import InputError
from circakit.plots import style
from circakit.stats.circular import DAY_H, circular_difference
from circakit.timing.result import TimeStamps

# Times are drawn up to this far before hour 0 and after hour 24.
OVERHANG_H = 3
# The axis of shifts reaches at least this far each way, so that a small shift looks small.
LEAST_SHIFT_AXIS_H = 3
MOST_TWO_LINE_LABELS = 6


def clock_groups(stamps: TimeStamps) -> Figure:
    """Draw each condition's estimated times, the shift of its clock, and the clock's strength.

    `stamps` is the result of `time_stamps` with a sample sheet.
    """
    if not isinstance(stamps, TimeStamps) or stamps.groups is None or stamps.design is None:
        raise InputError("give the result of circakit.time_stamps(table, samples=sheet).")
    groups = stamps.groups
    height = max(3, 0.25 * len(groups))
    figure, (times, shifts, strengths) = style.panels(3, columns=3, size=(3.5, height))
    _draw_times(times, stamps.results.time_h, stamps.design, groups.condition)

    _draw_intervals(shifts, groups[["shift_h", "shift_low_h", "shift_high_h"]], normal=0)
    shifts.set_yticks(range(len(groups)), _labels(groups), parse_math=False)
    limit = max(LEAST_SHIFT_AXIS_H, *np.abs(shifts.get_xlim()))
    shifts.set(xlabel="← later     Shift (h)     earlier →", xlim=(-limit, limit))

    _draw_intervals(strengths, groups[["strength", "strength_low", "strength_high"]], normal=1)
    strengths.set_yticks(range(len(groups)), [""] * len(groups))
    strengths.set(xlabel="Strength", xlim=(0, None))
    return figure


def _draw_times(panel: Axes, times: pd.Series, design: pd.DataFrame, conditions: pd.Series) -> None:
    """Draw the estimated `times` against the stated ones, or by condition if none are stated."""
    has_stated_times = design.stated_time_h.notna().any()
    for index, condition in enumerate(conditions):
        members = (design.condition == condition).to_numpy()
        y = times[members]
        if has_stated_times:
            x = design.stated_time_h[members] % DAY_H
            # A sample of 0 h that reads 23 h is drawn an hour under its line, not a day above it.
            nearest: pd.Series = circular_difference(y, x) + x
            y = y.mask(nearest.between(-OVERHANG_H, DAY_H + OVERHANG_H), nearest)
        else:
            x = np.full(members.sum(), index)
        panel.plot(x, y, "o", color=style.colour(index), markersize=4, alpha=0.7)

    hours = range(0, 25, 6)
    panel.set(
        ylabel="Time that the sample reads (h)",
        yticks=hours,
        ylim=(-OVERHANG_H - 1, DAY_H + OVERHANG_H + 1),
    )
    if has_stated_times:
        panel.plot([0, DAY_H], [0, DAY_H], color=style.GREY, linestyle=":")
        panel.set(xlabel="Stated time (h)", xticks=hours)
    else:
        panel.set(xlabel="Condition", xticks=[], xlim=(-0.5, len(conditions) - 0.5))


def _draw_intervals(panel: Axes, estimates: pd.DataFrame, normal: float) -> None:
    """Draw rows of (estimate, low, high) from the top down, and mark a normal clock's value."""
    panel.axvline(normal, color=style.GREY, linestyle=":")
    for row, (estimate, low, high) in enumerate(estimates.to_numpy()):
        panel.plot([low, high], [row, row], color=style.colour(row), linewidth=2)
        panel.plot(estimate, row, "o", color=style.colour(row))
    panel.set_ylim(len(estimates) - 0.5, -0.5)


def _labels(groups: pd.DataFrame) -> list[str]:
    """Label each condition with its verdict, on a second line if there is room."""
    verdicts = zip(groups.condition, groups.verdict, strict=True)
    if len(groups) <= MOST_TWO_LINE_LABELS:
        return [f"{style.shorten(name or 'all')}\n{verdict}" for name, verdict in verdicts]
    return [f"{style.shorten(name)}: {verdict}" for name, verdict in verdicts]
