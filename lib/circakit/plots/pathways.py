"""Figures of `pathway_analysis`: the leading sets round a clock, and one set's members."""

from math import tau
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from circakit.errors import InputError, format_names, wrong_type
from circakit.plots import style
from circakit.rhythms.pathways.result import Pathways, SetRhythms
from circakit.stats.replicates import replicate_means

MOST_CONDITIONS = 12
SETS_ON_A_DIAL = 15
LONGEST_SET_NAME = 58
MOST_NAMED_MEMBERS = 5
# A set is passed over if more than this share of its members, or of the other's, are in a set that
# is already on the dial. Otherwise one pathway and its sub-pathways would fill it.
MOST_OVERLAP = 0.5


def pathway_dial(
    analysis: Pathways, condition: str | None = None, *, night: style.Night = False
) -> Figure:
    """Draw the leading rhythmic sets at their peaks, with 90% intervals, around a clock face.

    They are the 15 most enriched, less any that mostly repeats another. The `condition` is by
    default the first. `night` shades 12 to 24 h, or the hours given, as in (14, 24).
    """
    _check_pathways(analysis)
    names = [name for name, _ in analysis.by_condition]
    if condition is not None and condition not in names:
        raise InputError(f"no set was tested in {condition!r}. Choose from {format_names(names)}.")
    index = 0 if condition is None else names.index(condition)
    sets = leading_sets(analysis, index)
    # The key shows tenths of an hour, and 23.97 h must read 0.0 and come first.
    sets = sets.assign(peak_h=sets.peak_h.round(1) % analysis.cycle).sort_values("peak_h")
    if sets.empty:
        return style.message(f"No set is rhythmic at q < {analysis.fdr:g}.")

    figure = style.EditableFigure(figsize=(9, 4.2), layout="constrained")
    face, key = figure.subfigures(1, 2, width_ratios=[4.2, 4.8], squeeze=False)[0]
    panel = style.add_clock_face(face, analysis.cycle, night)
    angles = sets[["peak_h", "peak_low_h", "peak_high_h"]].to_numpy() * tau / analysis.cycle
    # Sets that follow each other in time go on rings far apart, so that their dots do not touch.
    radii = 0.94 - 0.62 * (np.arange(len(sets)) * 4 % SETS_ON_A_DIAL) / SETS_ON_A_DIAL
    for line, (row, (peak, low, high)) in enumerate(zip(sets.itertuples(), angles, strict=True)):
        colour = style.BLUE if row.enrichment_q_value < analysis.fdr else style.DARK_GREY
        arc = low + np.linspace(0, (high - low) % tau, 60)
        panel.plot(arc, np.full(len(arc), radii[line]), color=colour, alpha=0.4, linewidth=2.5)
        panel.plot(peak, radii[line], "o", color=colour, markersize=11, zorder=3)
        panel.text(
            peak,
            radii[line],
            line + 1,
            color="white",
            size=7,
            ha="center",
            va="center_baseline",
            zorder=4,
        )
        _write_key_line(key, line, row, colour)
    panel.set(ylim=(0, 1), yticks=[])
    return figure


def leading_sets(analysis: Pathways, condition_index: int) -> pd.DataFrame:
    """Pick one condition's rows for the dial: rhythmic, most enriched first, and no repeats."""
    _, table = analysis.by_condition[condition_index]
    table = table.reset_index(drop=True)
    members = analysis.rhythms[condition_index].members
    sizes = table.features.to_numpy()
    rhythmic = table[table.q_value < analysis.fdr]
    picked: list[int] = []
    for row in rhythmic.sort_values(["enrichment_p_value", "p_value", "set"]).index:
        shared = members[picked] @ members[[row]].toarray()[0]
        if not (shared > MOST_OVERLAP * np.minimum(sizes[picked], sizes[row])).any():
            picked.append(row)
        if len(picked) == SETS_ON_A_DIAL:
            break
    return table.loc[picked]


def set_members(analysis: Pathways, name: str, *, night: style.Night = False) -> Figure:
    """Draw one set's members over time, with their mean and its cosine, in each condition.

    The leading members are named. `night` shades 12 to 24 h, or the hours given, as in (14, 24).
    """
    _check_pathways(analysis)
    rhythms = [rhythm for rhythm in analysis.rhythms if name in rhythm.names][:MOST_CONDITIONS]
    if not rhythms:
        tested = format_names(analysis.results["set"].unique(), 2)
        raise InputError(f"no set called {format_names([name])} was tested. There are {tested}.")
    figure, axes = style.panels(len(rhythms), columns=3, size=(5, 3), share=True)
    for panel, rhythm in zip(axes, rhythms, strict=True):
        _draw_members(panel, rhythm, list(rhythm.names).index(name))
        style.time_axis(panel, rhythm.means.times[0], rhythm.means.times[-1], night)
        style.set_title(panel, style.shorten(rhythm.means.name))
    axes[0].set_ylabel("Level (z-score)")
    figure.suptitle(style.shorten(name, LONGEST_SET_NAME), size=10, parse_math=False)
    return figure


def _check_pathways(argument: object) -> None:
    if not isinstance(argument, Pathways):
        raise wrong_type("analysis", argument, "the result of circakit.pathway_analysis(...)")


def _write_key_line(key: Any, line: int, row: Any, colour: str) -> None:
    """Write a set's number, peak and name beside the dial."""
    y = 0.95 - 0.06 * line
    look: dict[str, Any] = {"size": 8.5, "va": "center", "color": colour, "parse_math": False}
    key.text(0.04, y, str(line + 1), ha="right", weight="bold", **look)
    key.text(0.15, y, f"{row.peak_h:.1f} h", ha="right", **look)
    key.text(0.17, y, style.shorten(row.set, LONGEST_SET_NAME), **look)


def _draw_members(panel: Axes, rhythm: SetRhythms, row: int) -> None:
    times = rhythm.means.times
    members = rhythm.members[[row]].indices
    levels, _ = replicate_means(rhythm.z_scores[members], times)
    panel.plot(np.unique(times), levels.T, color="#cccccc", linewidth=0.5)
    leading = rhythm.leading[row][:MOST_NAMED_MEMBERS]
    handles = panel.plot(
        np.unique(times), replicate_means(rhythm.z_scores[leading], times)[0].T, linewidth=1
    )
    grid = np.linspace(times[0], times[-1], 200)
    panel.plot(times, rhythm.means.values[row], "o", color=style.BLACK, markersize=3)
    handles += panel.plot(grid, rhythm.curves.at(row, grid), color=style.BLACK, linewidth=2)
    names = [*map(style.shorten, rhythm.genes[leading]), "Mean"]
    legend = panel.legend(
        handles, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
