"""The heat map of a study: a column for each condition, and a panel for each class of change."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from circakit.errors import format_names
from circakit.plots import style
from circakit.plots.arguments import check_analysis, rows_by_name
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.conditions import Condition
from circakit.rhythms.result import RhythmResult
from circakit.stats.arrays import Array
from circakit.stats.replicates import replicate_means

log = logging.getLogger(__name__)

MOST_COLUMNS, MOST_LEVELS = 24, 6
MOST_NAMED_ROWS = 60
PANEL_ORDER = ("lost", "gained", "changed", "same", "undetermined", "arrhythmic", "not tested")
# In inches. A small class is drawn taller than its share, so that it can be seen and labelled.
NAMED_ROW_HEIGHT, UNNAMED_HEIGHT, LEAST_PANEL_HEIGHT = 0.125, 3.4, 0.34


class _Panel(NamedTuple):
    """The features that are drawn together, in each condition."""

    label: str
    rows: Array  # From the top down.


def heat_map(analysis: RhythmResult, *features: object) -> Figure:
    """Draw features' levels over time, with a column for each condition.

    The `features` are identifiers or symbols, or lists of them. By default they are all that have a
    rhythm, or a change of one. A comparison has a panel for each class. The features are in the
    order of their peaks in the reference. Those with no rhythm there follow, by their first peak.
    """
    check_analysis(analysis)
    listed = _listed_rows(analysis, features) if features else None
    blocks = []
    for conditions, classes in _levels(analysis):
        if panels := _panels(analysis, conditions, classes, listed):
            blocks.append((conditions[:MOST_COLUMNS], panels))
    if not blocks:
        return style.message(f"No feature is rhythmic at q < {analysis.fdr:g}.")

    named = all(sum(len(panel.rows) for panel in panels) <= MOST_NAMED_ROWS for _, panels in blocks)
    heights = [_panel_heights(panels, named) for _, panels in blocks]
    n_columns = sum(len(conditions) for conditions, _ in blocks)
    width = 2.2 + np.clip(2.2 * n_columns, 4, max(7, 0.85 * n_columns))
    size = (width, 1 + max(map(sum, heights)) + 0.1 * max(map(len, heights)))
    figure = style.EditableFigure(figsize=size, layout="constrained")
    outer = figure.add_gridspec(1, len(blocks))
    for place, (conditions, panels) in enumerate(blocks):
        grid = outer[place].subgridspec(len(panels), len(conditions), height_ratios=heights[place])
        axes = np.reshape(grid.subplots(), (len(panels), len(conditions)))
        drawn = [analysis.conditions[index] for index in conditions]
        titles = analysis.study.titles if named else None
        image = _draw_block(axes, drawn, panels, titles, crowded=n_columns > 4)
    bar = figure.colorbar(image, ax=figure.axes, shrink=0.6, aspect=25, pad=0.02)
    bar.set_label("Level (z-score)")
    return figure


def order_by_peak(rhythmic: Array, peaks: Array) -> Array:
    """Order the features by the first condition that has their rhythm, and by their peak in it.

    Both arrays are (conditions, features). A feature with no rhythm goes by the first condition.
    """
    first = rhythmic.argmax(axis=0)
    return np.lexsort([peaks[first, np.arange(len(first))], first])


def _listed_rows(analysis: RhythmResult, features: Sequence[object]) -> Array:
    """Find the rows of a list of names. A list from elsewhere often has some that a table lacks."""
    names: list[object] = []
    for entry in features:
        names += entry if isinstance(entry, Iterable) and not isinstance(entry, str) else [entry]
    matches = rows_by_name(analysis.study, names, need_all=False)
    if absent := [name for name, rows in matches.items() if not rows]:
        log.warning("Not in the table, and left out of the heat map: %s.", format_names(absent))
    return np.unique([row for rows in matches.values() for row in rows])


def _levels(analysis: RhythmResult) -> list[tuple[Array, Array | None]]:
    """Give each level's conditions, as indices, with its features' classes if there are any."""
    conditions = np.arange(len(analysis.conditions))
    if not isinstance(analysis, Comparison):
        return [(conditions, None)]
    by_level = conditions.reshape(len(analysis.levels), -1)
    classes = [table.change.fillna("not tested").to_numpy(str) for _, table in analysis.levels]
    return list(zip(by_level, classes, strict=True))[:MOST_LEVELS]


def _panels(
    analysis: RhythmResult, conditions: Array, classes: Array | None, listed: Array | None
) -> list[_Panel]:
    """Choose one level's features, put them in order of peak, and split them by class."""
    rhythmic, rows = analysis.rhythmic[conditions], listed
    if rows is None:
        changed = False if classes is None else classes == "changed"
        rows = np.flatnonzero(rhythmic.any(axis=0) | changed)
    rows = rows[order_by_peak(rhythmic[:, rows], analysis.peaks[conditions][:, rows])]
    if classes is None:
        panels = [_Panel("Features", rows)]
    else:
        panels = [_Panel(name, rows[classes[rows] == name]) for name in PANEL_ORDER]
    return [panel for panel in panels if panel.rows.size]


def _panel_heights(panels: Sequence[_Panel], named: bool) -> Array:
    counts = np.array([len(panel.rows) for panel in panels])
    row_height = NAMED_ROW_HEIGHT if named else UNNAMED_HEIGHT / counts.sum()
    return np.maximum(row_height * counts, LEAST_PANEL_HEIGHT)


def _draw_block(
    axes: Array,
    conditions: Sequence[Condition],
    panels: Sequence[_Panel],
    titles: Array | None,
    crowded: bool,
) -> Any:
    """Fill the `axes` (panels, conditions), naming the rows if given `titles`. Returns an image."""
    for line, (label, rows) in zip(axes, panels, strict=True):
        z_scores = _standardise_means(conditions, rows)
        for cell, condition, values in zip(line, conditions, z_scores, strict=True):
            image = _draw_cells(cell, np.unique(condition.times), values, crowded)
            cell.label_outer(remove_inner_ticks=True)
        line[0].set_ylabel(f"{label}\n{len(rows):,}", rotation=0, ha="right", va="center", size=9)
        if titles is not None:
            names = [style.shorten(title) for title in titles[rows]]
            line[0].set_yticks(np.arange(len(rows)) + 0.5, names, size=7, parse_math=False)
    names = style.distinct_labels(
        [condition.name for condition in conditions], 14 if crowded else 26
    )
    for cell, name in zip(axes[0], names, strict=True):
        cell.set_title(name, size=8 if crowded else 10, parse_math=False)
    return image


def _draw_cells(panel: Axes, times: Array, values: Array, crowded: bool) -> Any:
    rows = np.arange(len(values) + 1)
    image = panel.pcolorfast(_cell_edges(times), rows, values, cmap="RdBu_r", vmin=-2, vmax=2)
    panel.set(ylim=(len(values), 0), yticks=[], facecolor=style.GREY)  # Gaps show as grey.
    style.time_axis(panel, times[0], times[-1], most_ticks=2 if crowded else 4)
    return image


def _standardise_means(conditions: Sequence[Condition], rows: Array) -> list[Array]:
    """Give each condition's means of replicates (rows, times), centred and scaled by row.

    A row has one scale in all the conditions, so that a lost rhythm looks pale.
    """
    centred = []
    for condition in conditions:
        means, _ = replicate_means(condition.values[rows], condition.times)
        masked = np.ma.masked_invalid(means)
        centred.append(masked - masked.mean(axis=1)[:, None])
    sd = np.ma.hstack(centred).std(axis=1)[:, None]
    return [values / sd for values in centred]


def _cell_edges(times: Array) -> Array:
    """Put an edge halfway between each two times, and as far again beyond the first and last."""
    middles = (times[1:] + times[:-1]) / 2
    return np.concatenate([[2 * times[0] - middles[0]], middles, [2 * times[-1] - middles[-1]]])
