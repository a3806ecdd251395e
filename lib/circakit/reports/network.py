"""The report of `network`."""

import pandas as pd

from circakit import plots
from circakit.api.network import CAVEAT
from circakit.reports.page import Page

LISTED_EDGES = 20_000


def network_page(pairs: pd.DataFrame, positions: pd.DataFrame | None = None) -> Page:
    untested = pairs.status[pairs.status != "ok"].value_counts()
    return Page(
        heading="Network",
        summary=[
            f"{pairs.called.sum():,} edges among {pairs.source.nunique():,} cells are called.",
            *(f"{count:,} pairs were not tested ({why})." for why, count in untested.items()),
        ],
        figures={"Arrows run from driver to driven cell.": plots.inferred_graph(pairs, positions)},
        table=pairs.nlargest(LISTED_EDGES, "score"),
        guide=f"The pairs, strongest first, up to {LISTED_EDGES:,} of them.",
        alerts=[CAVEAT],
    )
