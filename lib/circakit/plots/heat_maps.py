"""The heat map of a study: a column for each condition, and a panel for each class of change."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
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
# In inches. A small class is drawn taller than its share, so that it can be seen.
NAMED_ROW_HEIGHT, UNNAMED_HEIGHT, HEADING_HEIGHT = 0.125, 3.2, 0.2
COLOURS = colormaps["RdBu_r"].with_extremes(bad=style.GREY)  # A gap is grey.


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
    edges = [_row_edges(panels, named) for _, panels in blocks]
    height = max(block[-1][-1] for block in edges)
    n_columns = sum(len(conditions) for conditions, _ in blocks)
    width = 1.6 + np.clip(2.6 * n_columns, 4.4, max(7.4, 0.85 * n_columns))
    figure = style.EditableFigure(figsize=(width, 0.9 + height), layout="constrained")
    axes = iter(figure.subplots(1, n_columns, squeeze=False)[0])
    titles = analysis.study.titles if named else None
    for (conditions, panels), block_edges in zip(blocks, edges, strict=True):
        drawn = [analysis.conditions[index] for index in conditions]
        columns = [next(axes) for _ in drawn]
        image = _draw_block(columns, drawn, panels, block_edges, crowded=n_columns > 4)
        _label_rows(columns[0], panels, block_edges, titles)
        for column in columns:
            column.set_ylim(height, 0)
    bar = figure.colorbar(image, ax=figure.axes, shrink=0.6, aspect=25, pad=0.02, ticks=[-2, 0, 2])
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
        if isinstance(entry, Iterable) and not isinstance(entry, str):
            names.extend(entry)
        else:
            names.append(entry)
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


def _row_edges(panels: Sequence[_Panel], named: bool) -> list[Array]:
    """Stack the panels, each under its heading. Gives their rows' edges, in inches from the top."""
    counts = np.array([len(panel.rows) for panel in panels])
    # Most rhythms are often undetermined, and in proportion they would dwarf those that change.
    shares = np.sqrt(counts) / np.sqrt(counts).sum()
    heights = NAMED_ROW_HEIGHT * counts if named else UNNAMED_HEIGHT * shares
    bottoms = np.cumsum(heights + HEADING_HEIGHT)
    return list(map(np.linspace, bottoms - heights, bottoms, counts + 1))


def _draw_block(
    columns: Sequence[Axes],
    conditions: Sequence[Condition],
    panels: Sequence[_Panel],
    edges: Sequence[Array],
    crowded: bool,
) -> Any:
    """Draw the panels in each condition's column. Returns an image, for the colour bar."""
    for panel, row_edges in zip(panels, edges, strict=True):
        z_scores = _standardise_means(conditions, panel.rows)
        for column, condition, values in zip(columns, conditions, z_scores, strict=True):
            time_edges = _cell_edges(np.unique(condition.times))
            image = column.pcolorfast(time_edges, row_edges, values, cmap=COLOURS, vmin=-2, vmax=2)
    names = style.distinct_labels([each.name for each in conditions], 14 if crowded else 26)
    for column, condition, name in zip(columns, conditions, names, strict=True):
        column.set(frame_on=False, yticks=[])
        first, last = condition.times[[0, -1]]
        style.time_axis(column, first, last, most_ticks=2 if crowded else 4)
        style.set_title(column, name, size=8 if crowded else 10)
    return image


def _label_rows(
    column: Axes, panels: Sequence[_Panel], edges: Sequence[Array], titles: Array | None
) -> None:
    """Head each panel with its class and its size, and name the rows if given their `titles`."""
    place: dict[str, Any] = {"transform": column.get_yaxis_transform(), "in_layout": False}
    for (label, rows), row_edges in zip(panels, edges, strict=True):
        column.text(0, row_edges[0] - 0.04, f"{label}: {len(rows):,}", size=9, **place)
    if titles is not None:
        middles = np.concatenate([(each[1:] + each[:-1]) / 2 for each in edges])
        names = [style.shorten(title) for panel in panels for title in titles[panel.rows]]
        style.name_rows(column, middles, names)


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
