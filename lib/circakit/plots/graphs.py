"""Networks, as arrows from driver to driven cell."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from circakit.networks.layout import called_edges, cell_positions, edge_weights
from circakit.networks.result import Inference
from circakit.plots import style
from circakit.plots.given import table_of
from circakit.stats.arrays import Array

MOST_LABELS, FEW_CELLS = 200, 25
WIDTHS = (0.0015, 0.003, 0.005)  # As shares of the panel's own.


def inferred_graph(
    pairs: Inference | pd.DataFrame, positions: pd.DataFrame | None = None
) -> Figure:
    """The called edges of `network`'s result, wider for a higher score."""
    table = table_of(pairs, "pairs", {"source", "called"}, "circakit.network(...)")
    return graph_at(table, cell_positions(table, positions))


def graph_at(table: pd.DataFrame, places: Array) -> Figure:
    """The same, for a caller that has laid the cells out already."""
    names, edges = list(table.source.unique()), called_edges(table)
    figure, (panel,) = style.panels(1, 1, size=(7, 6))
    _draw(panel, places, edges, names, edge_weights(table))
    return figure


def network_panels(networks: Mapping[str, tuple[Array, Array]]) -> Figure:
    """Each network is its cells' positions and its edges."""
    figure, axes = style.panels(len(networks), 3, size=(3.8, 3.6))
    for panel, (name, (positions, edges)) in zip(axes, networks.items(), strict=True):
        _draw(panel, positions, edges, [str(cell) for cell in range(len(positions))])
        style.title(panel, name)
    return figure


def _draw(
    panel: Axes, positions: Array, edges: Array, names: Sequence[str], weights: Array | None = None
) -> None:
    """`weights` run from 0 to 1. Without them, only a few cells are named."""
    few = len(positions) <= FEW_CELLS
    named = few or (weights is not None and len(positions) <= MOST_LABELS)
    start, step = positions[edges[:, 0]], positions[edges[:, 1]] - positions[edges[:, 0]]
    # Arrows stop short of the cells' discs.
    length = np.maximum(np.hypot(*step.T), 1e-9)[:, None]
    gap = np.ptp(positions, axis=0).max() * (0.035 if few else 0.004)
    inset = step / length * np.minimum(gap, length / 3)
    classes = np.ones(len(edges)) if weights is None else np.round(weights * (len(WIDTHS) - 1))
    for number, width in enumerate(WIDTHS):
        if (own := classes == number).any():
            head = (0.003 / width) ** 0.6
            panel.quiver(
                *(start + inset)[own].T, *(step - 2 * inset)[own].T, angles="xy", scale_units="xy",
                scale=1, color=style.BLUE, alpha=0.7, width=width if few else width / 2,
                headwidth=6 * head, headlength=8 * head, headaxislength=7 * head,
            )  # fmt: skip
    panel.scatter(
        positions[:, 0], positions[:, 1], s=120 if few else 8, color=style.ORANGE, zorder=0
    )
    for place, name in zip(positions if named else [], names, strict=False):
        panel.annotate(
            style.short(name), place, (0, 7 if few else 2), textcoords="offset points", ha="center",
            size=8 if few else 5, parse_math=False,
        )  # fmt: skip
    if weights is not None and len(set(classes.tolist())) > 1:
        marks = [Line2D([], [], color=style.BLUE, alpha=0.7, linewidth=450 * w) for w in WIDTHS]
        panel.legend(marks[::-2], ["Highest score", "Lowest called"], frameon=False, fontsize=8)
    panel.set_aspect("equal", adjustable="datalim")
    panel.margins(0.1)
    panel.set_axis_off()
