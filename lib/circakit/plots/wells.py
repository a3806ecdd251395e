"""Figures of a recording: its traces with their fits, and its periods by condition."""

from collections.abc import Collection
from math import ceil, sqrt
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from scipy.special import stdtrit

from circakit.errors import wrong_type
from circakit.plots import style
from circakit.recordings.estimates import COVERAGE
from circakit.recordings.result import Periodicity
from circakit.recordings.traces import Rhythm
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference
from circakit.tables.traces.plates import well_position

MOST_DRAWN_TRACES = 1536
MOST_POINTS_PER_WELL = 300
MOST_DRAWN_CONDITIONS = 100
WIDEST_INCHES = 24
POINTS_PER_INCH = 72
# The colour and width of each kind of line in a well.
WELL_LINES = {
    "readings": ("#aaaaaa", 1.6),
    "baseline": (style.BLACK, 0.4),
    "fit": (style.BLUE, 0.8),
}


def plate(result: Periodicity) -> Figure:
    """Draw each trace with its fit and baseline, scaled to fill its well's spot on the plate.

    Traces that are not named as wells go in order of condition. The first 1,536 are drawn.
    """
    _check_periodicity(result)
    times = result.study.times
    positions = _grid_positions(result)
    rows, columns = positions.max(axis=0) + 1
    well_inches = min(max(12 / columns, 1.0), 4, WIDEST_INCHES / columns)
    size = (max(well_inches * columns, 6), 0.8 * well_inches * rows + 0.6)
    figure = style.EditableFigure(figsize=size, layout="constrained")
    # Each well is a unit square of one panel. A panel for each would take a minute to draw.
    panel = figure.add_subplot(xlim=(0, columns), ylim=(-rows, 0))
    panel.set_axis_off()
    _draw_wells(panel, result, positions, well_inches)
    panel.hlines(-np.arange(rows + 1), 0, columns, color="#e4e4e4", linewidth=0.6)
    panel.vlines(np.arange(columns + 1), -rows, 0, color="#e4e4e4", linewidth=0.6)
    handles = [
        Line2D([], [], color=colour, linewidth=1.3 * width) for colour, width in WELL_LINES.values()
    ]
    labels = [f"Readings, {times[0]:.0f} to {times[-1]:.0f} h", "Baseline", "Fit"]
    figure.legend(handles, labels, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return figure


def periods_by_condition(result: Periodicity) -> Figure:
    """Draw each rhythmic trace's period, and each condition's mean with its 90% interval.

    The dotted line is the reference's mean. After a treatment, the phase shifts are drawn beside.
    """
    _check_periodicity(result)
    groups = result.groups[:MOST_DRAWN_CONDITIONS]
    measures = {"period_h": "Period (h)"}
    if result.treatment is not None:
        measures = {
            "period_h": "Period after the treatment (h)",
            "phase_shift_h": "Phase shift (h; positive is later)",
        }
    size = (6.5 if len(measures) == 1 else 4.5, 0.6 + 0.32 * len(groups))
    figure, panels = style.panels(len(measures), columns=len(measures), size=size)
    for panel, (column, label) in zip(panels, measures.items(), strict=True):
        _draw_groups(panel, result, column)
        panel.set(
            xlabel=label, ylim=(len(groups) - 0.4, -0.6), yticks=range(len(groups)), yticklabels=[]
        )
    names = _short_names(result.comparisons.labels[: len(groups)], 32)
    labels = [
        f"{name or 'All'} ({group.rhythmic}/{group.traces})"
        for name, group in zip(names, groups.itertuples(), strict=True)
    ]
    panels[0].set_yticklabels(labels, fontsize=9, parse_math=False)
    if not groups.rhythmic.any():
        panels[0].set_xlim(*result.period_range)
    return figure


def _draw_groups(panel: Axes, result: Periodicity, column: str) -> None:
    """Draw a row for each group: its traces' values, their mean, and its reference's mean."""
    comparisons = result.comparisons
    means = result.groups[column][:MOST_DRAWN_CONDITIONS]
    for y, mean in enumerate(means):
        values = result.results[column][comparisons.membership == y].dropna()
        if column == "phase_shift_h":  # A delay of 11 h lies beside an advance of 11 h.
            values = mean + circular_difference(values, mean, result.results.period_h[values.index])
        jitter = np.linspace(-0.22, 0.22, len(values) + 2)[1:-1]
        panel.scatter(values, y + jitter, s=14, color=style.BLUE, alpha=0.55, linewidths=0)
        if len(values) > 1:
            margin = stdtrit(len(values) - 1, (1 + COVERAGE) / 2) * values.sem()
            panel.errorbar(mean, y, xerr=margin, fmt="|", color=style.BLACK, ms=11, linewidth=1)
        n_compared = np.count_nonzero(comparisons.references == y)
        if n_compared > 1:
            panel.plot([mean, mean], [y - 0.5, y + n_compared - 0.5], **style.REFERENCE_LINE)


def _check_periodicity(argument: object) -> None:
    if not isinstance(argument, Periodicity):
        raise wrong_type("result", argument, "the result of circakit.periodicity(...)")


def _grid_positions(result: Periodicity) -> Array:
    """Give each drawn trace a row and a column, as an array of shape (traces, 2)."""
    table = result.results[:MOST_DRAWN_TRACES]
    wells = [well_position(name) for name in table["id"]]
    if all(wells) and len(set(wells)) == len(wells):
        # Ranking the plate's rows and columns closes up those that hold no trace.
        ranks = [np.unique(coordinate, return_inverse=True)[1] for coordinate in np.array(wells).T]
        return np.column_stack(ranks)

    membership = pd.Series(result.comparisons.membership[: len(table)])
    order = membership.rank(method="first").to_numpy(int) - 1
    columns = ceil(sqrt(1.5 * len(table))) if len(table) > 3 else len(table)
    group_sizes = set(result.groups.traces)
    if len(group_sizes) == 1 and columns / 2 <= min(group_sizes) <= 12:
        columns = min(group_sizes)  # A row for each condition.
    return np.column_stack(divmod(order, columns))


def _draw_wells(panel: Axes, result: Periodicity, positions: Array, well_inches: float) -> None:
    """Fill each well's square with its name and its verdict, and its curves below them."""
    table = result.results[: len(positions)]
    names = _well_names(table, most_letters=int(np.clip(18 * well_inches, 16, 32)))
    verdicts = [_verdict(fit) for fit in table.itertuples()]
    largest_size = float(np.clip(7 * well_inches, 3, 9))
    sizes = [_size_to_fit(texts, well_inches, largest_size) for texts in (*names, verdicts)]
    # The tops of the lines of text, and then of the curves, as shares of the well's height.
    tops = 0.02 + np.cumsum([0, *sizes]) / well_inches / 48
    extent = (0.9, 0.96 - tops[-1])
    lines: dict[str, list[Array]] = {kind: [] for kind in WELL_LINES}
    for index, (row, column) in enumerate(positions):
        rhythm = result.rhythms[index]
        colours = [style.BLACK] * len(names) + [style.BLUE if rhythm else style.RED_TEXT]
        left = column + 0.04
        for texts, colour, size, top in zip((*names, verdicts), colours, sizes, tops, strict=False):
            panel.text(
                left, -row - top, texts[index], color=colour, size=size, va="top", parse_math=False
            )

        corner = np.array([left, -row - 0.97])
        curves = _unit_curves(result.study.times, result.study.values[index], rhythm)
        for kind, curve in curves.items():
            lines[kind].append(corner + curve * extent)
    for kind, (colour, width) in WELL_LINES.items():
        panel.add_collection(
            LineCollection(lines[kind], colors=colour, linewidths=width * min(well_inches, 1.3))
        )


def _well_names(table: pd.DataFrame, most_letters: int) -> list[list[str]]:
    """Name the traces and their conditions, as (lines, traces): on one line if they all fit."""
    pairs = list(zip(table["id"], table.condition, strict=True))
    if all(condition in name for name, condition in pairs):
        return [_short_names(table["id"], most_letters)]
    joined = [f"{name} {condition}" for name, condition in pairs]
    if max(map(len, joined)) <= most_letters:
        return [_short_names(joined, most_letters)]
    return [_short_names(table[column], most_letters) for column in ("id", "condition")]


def _short_names(names: Collection[str], most_letters: int) -> list[str]:
    """Shorten names to `most_letters`, or to as many more as it takes to tell them apart."""
    for letters in range(most_letters, max(map(len, names)), 4):
        labels = style.distinct_labels(names, letters)
        if len(set(labels)) == len(set(names)):
            return labels
    return [style.shorten(name, len(name)) for name in names]


def _verdict(fit: Any) -> str:
    """Give a trace's period and any step of phase, or else its status."""
    if fit.status != "ok":
        return str(fit.status).replace("_", " ")
    shift = "" if np.isnan(fit.phase_shift_h) else f", step {fit.phase_shift_h:+.1f}"
    return f"{fit.period_h:.1f} h{shift}"


def _size_to_fit(texts: Collection[str], well_inches: float, largest_size: float) -> float:
    """Give the font size at which the widest of the `texts` stays within a well."""
    font = FontProperties(size=largest_size)
    widest = max(
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in set(texts)
    )
    room = 0.88 * well_inches * POINTS_PER_INCH
    return largest_size * room / max(widest, room)


def _unit_curves(times: Array, trace: Array, rhythm: Rhythm | None) -> dict[str, Array]:
    """Scale a trace, and any baseline and fit, into the unit square, each as (points, 2)."""
    present = np.flatnonzero(~np.isnan(trace))
    if not present.size:
        return {}
    shown = present[:: ceil(len(present) / MOST_POINTS_PER_WELL)]
    # Scaled to their extremes, spikes and the opening transient would flatten the rest.
    low, high = np.quantile(trace[present], [0.01, 0.97])

    def to_unit_square(hours: Array, values: Array) -> Array:
        x = (hours - times[0]) / (np.ptp(times) or 1)
        y = 0.07 + 0.8 * (values - low) / (high - low or 1)
        return np.column_stack([x, y]).clip(0, 1)

    curves = {"readings": to_unit_square(times[shown], trace[shown])}
    if rhythm:
        curves["baseline"] = to_unit_square(rhythm.times, rhythm.baseline)
        curves["fit"] = to_unit_square(rhythm.times, rhythm.fitted)
    return curves
