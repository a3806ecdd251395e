"""The figure of whether each condition's clock runs."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator

from circakit.errors import InputError
from circakit.plots import style
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_difference, from_circle, to_circle
from circakit.timing.result import TimeStamps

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
    shifts.set(xlabel="Shift (h): ← later, earlier →", xlim=(-limit, limit))

    _draw_intervals(strengths, groups[["strength", "strength_low", "strength_high"]], normal=1)
    strengths.set_yticks(range(len(groups)), [""] * len(groups))
    strengths.set(xlabel="Strength (relative size of rhythm)", xlim=(0, None))
    return figure


def _draw_times(panel: Axes, times: pd.Series, design: pd.DataFrame, conditions: pd.Series) -> None:
    """Draw the estimated `times` against the stated ones, or by condition if none are stated."""
    has_stated_times = design.stated_time_h.notna().any()
    for index, condition in enumerate(conditions):
        members = (design.condition == condition).to_numpy() & times.notna().to_numpy()
        if not members.any():
            continue
        stated = design.stated_time_h.fillna(0).to_numpy()[members] % DAY_H
        x = stated if has_stated_times else np.full(members.sum(), index)
        y = _unwrap(times.to_numpy()[members], stated)
        panel.plot(x, y, "o", color=style.colour(index), markersize=4, alpha=0.7)

    hours = range(0, 25, 6)
    low, high = panel.get_ylim()
    panel.set(ylabel="Time that the sample reads (h)", ylim=(min(low, -1), max(high, DAY_H + 1)))
    panel.yaxis.set_major_locator(MultipleLocator(6))
    panel.yaxis.set_major_formatter(lambda hour, _: f"{hour if hour == DAY_H else hour % DAY_H:g}")
    if has_stated_times:
        panel.plot([0, DAY_H], [0, DAY_H], color=style.GREY, linestyle=":")
        panel.set(xlabel="Stated time (h)", xticks=hours)
    else:
        panel.set(xlabel="Condition", xticks=[], xlim=(-0.5, len(conditions) - 0.5))


def _unwrap(times: Array, stated: Array) -> Array:
    """Move one condition's times by whole days, so that their line does not break at midnight.

    The line is whichever fits better: a running clock's diagonal, or a stopped one's flat line.
    """
    lead, level = to_circle(times - stated).mean(axis=0), to_circle(times).mean(axis=0)
    if np.ptp(stated) == 0 or np.hypot(*level) > np.hypot(*lead):
        line = from_circle(level)
    else:
        line = stated + circular_difference(from_circle(lead), 0)
    return line + circular_difference(times, line)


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
