"""A recording's traces with their fits, and its periods by condition."""

from math import ceil, sqrt

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from scipy.special import stdtrit

from circakit.errors import wrong_type
from circakit.plots.style import BLACK, BLUE, GREY, RED_TEXT, Figure, panels, short
from circakit.recordings.estimates import LEVEL, Rhythm
from circakit.recordings.result import Periodicity
from circakit.stats.arrays import Array
from circakit.tables.traces.plates import well_position

MOST_TRACES, MOST_POINTS, MOST_CONDITIONS = 1536, 300, 100
WIDEST_INCHES = 24


def plate(found: Periodicity) -> Figure:
    """Each trace on its own scale, with its fit and baseline, where its well lies on the plate.

    Traces that are not named as wells go in order of condition. The first 1,536 are drawn.
    """
    _check(found)
    table, times = found.results[:MOST_TRACES], found.study.times
    places = _places(found)
    rows, columns = places.max(axis=0) + 1
    width = min(max(12 / columns, 1.0), 4, WIDEST_INCHES / columns)
    # One pair of axes for all: a pair for each well would take a minute to draw.
    figure = Figure(
        figsize=(max(width * columns, 6), 0.8 * width * rows + 0.6), layout="constrained"
    )
    panel = figure.add_subplot(xlim=(0, columns), ylim=(-rows, 0))
    panel.set_axis_off()
    lines: dict[str, list[Array]] = {"readings": [], "baseline": [], "fit": []}
    size, letters = float(np.clip(7 * width, 3, 9)), int(np.clip(17 * width, 16, 32))
    line_height = size / width / 48  # As a share of the cell's.
    for at, (row, column) in enumerate(places):
        own, rhythm = table.iloc[at], found.rhythms[at]
        name = short(own.id if own.id.startswith(own.condition) else f"{own.id} {own.condition}")
        if len(name) > letters:
            name = f"{name[: letters // 2]}…{name[1 - letters // 2 :]}"
        verdict = f"{own.period_h:.1f} h" if rhythm else own.status.replace("_", " ")
        for line, (text, colour) in enumerate(
            [(name, BLACK), (verdict, BLUE if rhythm else RED_TEXT)]
        ):
            x, y = column + 0.04, -row - 0.02 - line * line_height
            panel.text(x, y, text, color=colour, size=size, va="top", parse_math=False)
        corner, extent = np.array([column + 0.04, -row - 0.97]), (0.9, 0.94 - 2 * line_height)
        for kind, curve in _curves(times, found.study.values[at], rhythm).items():
            lines[kind].append(corner + curve * extent)
    styles = {"readings": ("#aaaaaa", 1.6), "baseline": (BLACK, 0.4), "fit": (BLUE, 0.8)}
    for kind, (colour, weight) in styles.items():
        panel.add_collection(
            LineCollection(lines[kind], colors=colour, linewidths=weight * min(width, 1.3))
        )
    panel.hlines(-np.arange(rows + 1), 0, columns, color="#e4e4e4", linewidth=0.6)
    panel.vlines(np.arange(columns + 1), -rows, 0, color="#e4e4e4", linewidth=0.6)
    marks = [
        Line2D([], [], color=colour, linewidth=1.3 * weight) for colour, weight in styles.values()
    ]
    names = [f"Readings, {times[0]:.0f} to {times[-1]:.0f} h", "Baseline", "Fit"]
    figure.legend(marks, names, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return figure


def periods_by_condition(found: Periodicity) -> Figure:
    """Each rhythmic trace's period, and each condition's mean with its 90% interval."""
    _check(found)
    groups = found.groups[:MOST_CONDITIONS]
    figure, (panel,) = panels(1, 1, (6.5, 0.6 + 0.32 * len(groups)))
    for at, group in enumerate(groups.itertuples()):
        periods = found.results.period_h[found.results.condition == group.condition].dropna()
        offsets = np.linspace(-0.22, 0.22, len(periods) + 2)[1:-1]
        panel.scatter(periods, at + offsets, s=14, color=BLUE, alpha=0.55, linewidths=0)
        if group.rhythmic > 1:
            reach = stdtrit(group.rhythmic - 1, (1 + LEVEL) / 2) * periods.sem()
            panel.errorbar(
                group.period_h, at, xerr=reach, fmt="|", color=BLACK, markersize=11, linewidth=1
            )
    if groups.rhythmic[0] and len(groups) > 1:
        panel.axvline(groups.period_h[0], color=GREY, linestyle=":", linewidth=0.8)
    names = [
        f"{short(g.condition) or 'All'} ({g.rhythmic}/{g.traces})" for g in groups.itertuples()
    ]
    panel.set_yticks(range(len(groups)), names, fontsize=9, parse_math=False)
    panel.set(xlabel="Period (h)", ylim=(len(groups) - 0.4, -0.6))
    if not groups.rhythmic.any():
        panel.set_xlim(*found.period_range)
    return figure


def _curves(times: Array, values: Array, rhythm: Rhythm | None) -> dict[str, Array]:
    """Each as points in the unit square."""
    if not (present := np.flatnonzero(~np.isnan(values))).size:
        return {}
    shown = present[:: ceil(len(present) / MOST_POINTS)]
    curves = {"readings": (times[shown], values[shown])}
    if rhythm:
        curves |= {
            "baseline": (rhythm.times, rhythm.baseline),
            "fit": (rhythm.times, rhythm.fitted),
        }
    # Spikes and the opening transient would flatten the rest.
    low, high = np.quantile(values[present], [0.01, 0.97])
    return {
        kind: np.column_stack(
            [(x - times[0]) / (np.ptp(times) or 1), 0.07 + 0.8 * (y - low) / (high - low or 1)]
        ).clip(0, 1)
        for kind, (x, y) in curves.items()
    }


def _check(given: object) -> None:
    if not isinstance(given, Periodicity):
        raise wrong_type("found", given, "the result of circakit.periodicity(...)")


def _places(found: Periodicity) -> Array:
    """Each trace's row and column. Rows and columns without a trace are closed up."""
    table = found.results[:MOST_TRACES]
    wells = list(map(well_position, table["id"]))
    if all(wells) and len(set(wells)) == len(wells):
        return np.column_stack(
            [np.unique(own, return_inverse=True)[1] for own in np.array(wells).T]
        )
    order = {name: at for at, name in enumerate(found.groups.condition)}
    ranks = table.condition.map(order).rank(method="first").to_numpy(int) - 1
    sizes = set(found.groups.traces)
    columns = ceil(sqrt(1.5 * len(table))) if len(table) > 3 else len(table)
    if len(sizes) == 1 and columns / 2 <= min(sizes) <= 12:
        columns = min(sizes)  # A row for each condition.
    return np.column_stack(divmod(ranks, columns))
