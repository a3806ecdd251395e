"""The report of `network`."""

import numpy as np
import pandas as pd

from circakit.networks.layout import called_edges, cell_positions, edge_weights
from circakit.networks.result import Inference
from circakit.plots.graphs import graph_at
from circakit.reports.page import GRAPH, Page

LISTED_PAIRS, DRAWN_EDGES = 20_000, 2000


def network_page(found: Inference, positions: pd.DataFrame | None = None) -> Page:
    pairs = found.results
    places = cell_positions(pairs, positions)
    unit_square = (places - places.min(axis=0)) / (np.ptp(places, axis=0).max() or 1)
    weights = edge_weights(pairs)
    edges = np.column_stack([called_edges(pairs), weights.round(2)])[np.argsort(weights)]
    caption = "The called edges. Arrows run from driver to driven cell."
    return Page(
        heading="Network",
        summary=[found.headline, *found.details],
        figures={caption: graph_at(pairs, places)},
        table=pairs.sort_values("score", ascending=False, kind="stable")[:LISTED_PAIRS],
        guide=f"The pairs, strongest first, up to {LISTED_PAIRS:,} of them.",
        alerts=found.alerts,
        series={
            "cells": list(pairs.source.unique()),
            "places": unit_square.round(4).tolist(),
            "edges": edges[-DRAWN_EDGES:].tolist(),
        },
        drawing=GRAPH,
        made=found.made,
    )
