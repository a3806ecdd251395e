"""Figures of networks, as arrows from driver to driven cell."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from circakit.networks.layout import called_edges, cell_positions, edge_weights
from circakit.plots import style
from circakit.plots.arguments import results_table
from circakit.stats.arrays import Array

if TYPE_CHECKING:  # It is slow to load, and every report loads this module.
    from circakit.networks.result import Inference

MOST_LARGE_CELLS = 50  # A network of more cells is drawn with small marks.
MOST_NAMED_CELLS = 200
ARROW_WIDTHS = (0.0015, 0.003, 0.005)  # As shares of the panel's width.


def inferred_graph(
    pairs: "Inference | pd.DataFrame", positions: pd.DataFrame | None = None
) -> Figure:
    """Draw the called edges of `network`'s result, wider for a higher score.

    If none is called, the best-ranked pairs are drawn in grey, under a line that says so.
    `positions` gives each cell's x and y. Without it, the cells are laid out by their edges.
    """
    table = results_table(pairs, "pairs", {"source", "called"}, "circakit.network(...)")
    return graph_at_positions(table, cell_positions(pairs_to_draw(table), positions))


def pairs_to_draw(pairs: pd.DataFrame) -> pd.DataFrame:
    """Give the pairs as they are or, if none is called, with the best marked in `called` instead.

    There are then as many as there are cells, or half of the pairs if that is fewer.
    """
    if pairs.called.any():
        return pairs
    count = min(pairs.source.nunique(), len(pairs) // 2)
    return pairs.assign(called=pairs.score.rank(ascending=False, method="first") <= count)


def graph_at_positions(pairs: pd.DataFrame, positions: Array) -> Figure:
    """Draw `inferred_graph` for cells that are already laid out, at `positions` (cells, 2)."""
    figure, (panel,) = style.panels(1, columns=1, size=(6.4, 5))
    names = list(pairs.source.unique()) if len(positions) <= MOST_NAMED_CELLS else []
    drawn, has_calls = pairs_to_draw(pairs), pairs.called.any()
    colour = style.BLUE if has_calls else style.GREY
    width_classes = np.round(edge_weights(drawn) * (len(ARROW_WIDTHS) - 1))
    _draw_network(panel, positions, called_edges(drawn), width_classes, names, colour)
    if not has_calls:
        best = f"These are the {len(width_classes):,} best-ranked pairs, and are not calls."
        style.set_title(panel, f"No pair is called. {best}")
    if len(set(width_classes.tolist())) > 1:
        handles = [
            Line2D([], [], color=colour, alpha=0.7, linewidth=450 * width)
            for width in (max(ARROW_WIDTHS), min(ARROW_WIDTHS))
        ]
        labels = ["Highest score", "Lowest called" if has_calls else "Lowest drawn"]
        figure.legend(
            handles, labels, loc="outside lower center", ncols=2, frameon=False, fontsize=8
        )
    return figure


def network_panels(networks: Mapping[str, tuple[Array, Array]]) -> Figure:
    """Draw named networks, each given as its cells' positions (cells, 2) and edges (edges, 2)."""
    figure, axes = style.panels(len(networks), columns=3, size=(3.8, 3.6))
    for panel, (name, (positions, edges)) in zip(axes, networks.items(), strict=True):
        cells = len(positions)
        numbers = [str(cell) for cell in range(cells)] if cells <= MOST_LARGE_CELLS else []
        _draw_network(panel, positions, edges, width_classes=np.ones(len(edges)), names=numbers)
        style.set_title(panel, name)
    return figure


def _draw_network(
    panel: Axes,
    positions: Array,
    edges: Array,
    width_classes: Array,
    names: Sequence[str],
    colour: str = style.BLUE,
) -> None:
    """Draw the cells, with any `names`, and the edges, whose classes index ARROW_WIDTHS."""
    large = len(positions) <= MOST_LARGE_CELLS
    _draw_arrows(panel, positions, edges, width_classes, large, colour)
    x, y = positions.T
    panel.scatter(x, y, s=120 if large else 8, color=style.ORANGE, zorder=0)
    for name, position in zip(style.distinct_labels(names), positions, strict=False):
        panel.annotate(
            name,
            position,
            xytext=(0, 7 if large else 2),
            textcoords="offset points",
            ha="center",
            size=8 if large else 5,
            parse_math=False,
        )
    panel.set_aspect("equal", adjustable="datalim")
    panel.margins(0.06)
    panel.set_axis_off()


def _draw_arrows(
    panel: Axes, positions: Array, edges: Array, width_classes: Array, large: bool, colour: str
) -> None:
    start = positions[edges[:, 0]]
    vector = positions[edges[:, 1]] - start
    # Arrows stop short of the cells' discs.
    length = np.maximum(np.hypot(*vector.T), 1e-9)[:, None]
    gap = np.ptp(positions, axis=0).max() * (0.035 if large else 0.008)
    inset = vector / length * np.minimum(gap, length / 3)
    start = start + inset
    vector = vector - 2 * inset
    # One call to quiver draws arrows of one width only.
    for width_class, width in enumerate(ARROW_WIDTHS):
        members = width_classes == width_class
        if not members.any():
            continue
        # A head's size is a multiple of the width, so thin arrows need a larger multiple.
        head = (0.003 / width) ** 0.6
        panel.quiver(
            *start[members].T,
            *vector[members].T,
            angles="xy",
            scale_units="xy",
            scale=1,
            color=colour,
            alpha=0.7,
            width=width if large else width / 2,
            headwidth=6 * head,
            headlength=8 * head,
            headaxislength=7 * head,
        )
