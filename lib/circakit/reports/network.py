"""The report of `network`."""

from typing import Any

import numpy as np
import pandas as pd

from circakit.networks.layout import called_edges, cell_positions, edge_weights
from circakit.networks.result import Inference
from circakit.plots.graphs import graph_at_positions, pairs_to_draw
from circakit.reports.page import GRAPH_SCRIPTS, KeyNumber, Page
from circakit.stats.arrays import Array

MOST_LISTED_PAIRS = 20_000
MOST_DRAWN_EDGES = 2000


def network_page(result: Inference, positions: pd.DataFrame | None = None) -> Page:
    """Make the page of an inferred network, with the cells at `positions` if they are given."""
    pairs = result.results
    layout = cell_positions(pairs_to_draw(pairs), positions)
    title = "The called edges" if pairs.called.any() else "The best-ranked pairs"
    caption = f"{title}. Arrows run from driver to driven cell."
    calls = f"called at a false-discovery rate of {result.fdr:g}"
    if result.too_short:
        calls = "called: the recording is too short"
    return Page(
        heading="Network",
        numbers=[
            KeyNumber(f"{pairs.called.sum():,}", f"of {len(pairs):,} pairs {calls}"),
            KeyNumber(f"{len(layout):,}", "cells"),
        ],
        summary=[result.headline, *result.details],
        figures={caption: graph_at_positions(pairs, layout)},
        table=pairs.sort_values("score", ascending=False, kind="stable")[:MOST_LISTED_PAIRS],
        guide=f"The pairs, strongest first, up to {MOST_LISTED_PAIRS:,} of them.",
        alerts=result.alerts,
        series=_graph_data(pairs, layout),
        scripts=GRAPH_SCRIPTS,
        made=result.made,
    )


def _graph_data(pairs: pd.DataFrame, layout: Array) -> dict[str, Any]:
    """Gather what graph.js draws: the cells, and rows of (source, target, weight) for the edges."""
    in_unit_square = (layout - layout.min(axis=0)) / (np.ptp(layout, axis=0).max() or 1)
    drawn = pairs_to_draw(pairs)
    weights = edge_weights(drawn)
    # The strongest come last, so that they are drawn on top.
    edges = np.column_stack([called_edges(drawn), weights.round(2)])[np.argsort(weights)]
    return {
        "cells": list(pairs.source.unique()),
        "hasCalls": bool(pairs.called.any()),
        "places": in_unit_square.round(4).tolist(),
        "edges": edges[-MOST_DRAWN_EDGES:].tolist(),
    }
