"""The report of `network`."""

import pandas as pd

from circakit import plots
from circakit.networks.result import Inference
from circakit.reports.page import Page

LISTED_EDGES = 20_000


def network_page(found: Inference, positions: pd.DataFrame | None = None) -> Page:
    pairs = found.results
    return Page(
        heading="Network",
        summary=[found.headline, *found.details],
        figures={"Arrows run from driver to driven cell.": plots.inferred_graph(pairs, positions)},
        table=pairs.nlargest(LISTED_EDGES, "score"),
        guide=f"The pairs, strongest first, up to {LISTED_EDGES:,} of them.",
        alerts=found.alerts,
    )
