"""The command `pathways`. Its parameters reach the Python function through the `context`."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option, Typer

import circakit
from circakit.cli import common, rhythms

app = Typer()


@app.command(
    epilog="Example: circakit pathways liver.csv --sets reactome.gmt --report pathways.html"
)
def pathways(
    context: Context,
    tables: rhythms.Tables,
    sets: Annotated[
        Path, Option(metavar="FILE.gmt", help="The sets of genes, by identifier or symbol.")
    ],
    size: Annotated[
        tuple[int, int],
        Option(metavar="MIN MAX", help="Test the sets with this many members in the table."),
    ] = (10, 500),
    samples: rhythms.Sheet = None,
    by: rhythms.By = None,
    period: Annotated[
        tuple[float, float], Option(metavar="MIN MAX", help="The periods to search, in hours.")
    ] = (20, 28),
    subject: rhythms.Subject = None,
    adjust: rhythms.Adjust = None,
    fdr: rhythms.Fdr = 0.05,
    min_amplitude: rhythms.MinAmplitude = 0,
    scale: common.Scale = "auto",
    zeros: common.Zeros = "auto",
    normalise: rhythms.Normalise = None,
    normalise_to: rhythms.NormaliseTo = None,
    symbols: rhythms.Symbols = None,
    layout: common.Layout = None,
    id: common.Id = None,
    value: common.Value = None,
    sep: common.Sep = None,
    worksheet: common.Worksheet = None,
    layer: common.Layer = None,
    lights_on: common.LightsOn = None,
    output: common.Output = None,
    report: common.Report = None,
) -> None:
    """Find which sets of genes are rhythmic, and when they peak."""
    common.check_outputs([output, report], [sets])
    common.run_on_tables(circakit.pathway_analysis, "Analysing", context)
