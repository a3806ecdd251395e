"""`circakit network --report`: one HTML file that opens offline."""

import base64
import io
from pathlib import Path

import pandas as pd
from jinja2 import Template
from matplotlib.figure import Figure

from circakit.networks.infer import CAVEAT
from circakit.networks.layout import called_edges, given_positions, spread_out
from circakit.plots.graphs import network_figure

LISTED_EDGES = 200


def inferred_graph(pairs: pd.DataFrame, positions: pd.DataFrame | None) -> Figure:
    """The called edges of `network`'s result, on the cells' positions if there are any."""
    names, edges = list(pairs.source.unique()), called_edges(pairs)
    places = (
        spread_out(len(names), edges) if positions is None else given_positions(positions, names)
    )
    return network_figure(places, edges, names)


def network_report(
    pairs: pd.DataFrame, positions: pd.DataFrame | None, title: str, fdr: float
) -> str:
    picture = io.BytesIO()
    inferred_graph(pairs, positions).savefig(picture, format="png", dpi=130)
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    return Template(template, autoescape=True).render(
        title=title,
        caveat=CAVEAT,
        fdr=fdr,
        cells=pairs.source.nunique(),
        called=int(pairs.called.sum()),
        untested=pairs.status[pairs.status != "ok"].value_counts().to_dict(),
        picture=base64.b64encode(picture.getvalue()).decode(),
        edges=pairs[pairs.called].nlargest(LISTED_EDGES, "score").itertuples(),
    )
