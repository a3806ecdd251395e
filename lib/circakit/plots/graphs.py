"""Networks, as arrows from driver to driven cell."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from circakit.networks.layout import called_edges, given_positions, spread_out
from circakit.networks.result import Inference
from circakit.plots import style
from circakit.plots.given import table_of
from circakit.stats.arrays import Array

MOST_LABELS = 25


def inferred_graph(
    pairs: Inference | pd.DataFrame, positions: pd.DataFrame | None = None
) -> Figure:
    """The called edges of `network`'s result, on the cells' positions if there are any."""
    table = table_of(pairs, "pairs", {"source", "called"}, "circakit.network(...)")
    names, edges = list(table.source.unique()), called_edges(table)
    places = (
        spread_out(len(names), edges) if positions is None else given_positions(positions, names)
    )
    figure, (panel,) = style.panels(1, 1, size=(7, 6))
    _draw(panel, places, edges, names)
    return figure


def network_panels(networks: Mapping[str, tuple[Array, Array]]) -> Figure:
    """Each network is its cells' positions and its edges."""
    figure, axes = style.panels(len(networks), 3, size=(3.8, 3.6))
    for panel, (name, (positions, edges)) in zip(axes, networks.items(), strict=True):
        _draw(panel, positions, edges, [str(cell) for cell in range(len(positions))])
        style.title(panel, name)
    return figure


def _draw(panel: Axes, positions: Array, edges: Array, names: Sequence[str]) -> None:
    few = len(positions) <= MOST_LABELS
    start, step = positions[edges[:, 0]], positions[edges[:, 1]] - positions[edges[:, 0]]
    # Arrows stop short of the cells' discs.
    length = np.maximum(np.hypot(*step.T), 1e-9)[:, None]
    inset = (
        step
        / length
        * np.minimum(np.ptp(positions, axis=0).max() * (0.045 if few else 0.004), length / 3)
    )
    panel.quiver(
        *(start + inset).T, *(step - 2 * inset).T, angles="xy", scale_units="xy", scale=1,
        color=style.BLUE, alpha=0.7, width=0.003 if few else 0.0015,
        headwidth=6, headlength=8, headaxislength=7,
    )  # fmt: skip
    panel.scatter(
        positions[:, 0], positions[:, 1], s=200 if few else 8, color=style.ORANGE, zorder=0
    )
    for (x, y), name in zip(positions if few else [], names, strict=False):
        panel.text(x, y, name[:12], ha="center", va="center", fontsize=8, parse_math=False)
    panel.set_aspect("equal", adjustable="datalim")
    panel.margins(0.08)
    panel.set_axis_off()
