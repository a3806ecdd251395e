"""The commands `simulate` and `network`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer, echo

import circakit
from circakit.cli.common import (
    Id,
    Layer,
    Output,
    Report,
    Sep,
    TraceLayout,
    Value,
    Worksheet,
    check_outputs,
    progress_and_notes,
    write_result,
)
from circakit.errors import InputError, prefix_errors

app = Typer()


def _luciferase_option(metavar: str, help_text: str) -> Any:
    return Option(metavar=metavar, help=help_text, rich_help_panel="With --reporter luciferase")


@app.command(epilog="Example: circakit simulate dual-chain --hours 120 -o traces.tsv")
def simulate(
    network: Annotated[
        str,
        Argument(
            help="An edge list, or one of chain3, bypass4, dual-chain, scn20, scale-free, "
            "small-world and whole-scn."
        ),
    ],
    hours: Annotated[float, Option(help="How long to simulate.")],
    interval: Annotated[float, Option(metavar="MINUTES", help="The time between frames.")] = 1,
    seed: Annotated[int, Option(min=0, help="Decides the noise, and any random edges.")] = 0,
    engine: Annotated[str, Option(help="numba or gillespy2.")] = "numba",
    reporter: Annotated[str, Option(help="What is recorded: mrna or luciferase.")] = "mrna",
    half_life: Annotated[
        float | None, _luciferase_option("HOURS", "The enzyme's half-life. Default: 1.")
    ] = None,
    molecules: Annotated[
        float | None, _luciferase_option("N", "Mean molecules of enzyme in a cell. Default: 3000.")
    ] = None,
    exposure: Annotated[
        float | None, _luciferase_option("MINUTES", "Each frame's exposure. Default: the interval.")
    ] = None,
    photons: Annotated[
        float | None,
        _luciferase_option("N", "Mean photons from a cell in a frame. Default: 2500, or 2% noise."),
    ] = None,
    bleaching: Annotated[
        float | None,
        _luciferase_option("HOURS", "The time for the light to halve. Default: never."),
    ] = None,
    edges: Annotated[Path | None, Option(metavar="FILE", help="Write the true edges here.")] = None,
    output: Output = None,
) -> None:
    """Simulate coupled clock cells, and give each one's mRNA count or luminescence."""
    from circakit.api.simulate import edge_list
    from circakit.tables.write import write_table

    inputs = [Path(network)] if Path(network).exists() else []
    check_outputs([output, edges], inputs)
    with progress_and_notes("Running"):
        traces = circakit.simulate(
            network,
            hours,
            interval=interval,
            seed=seed,
            engine=engine,
            reporter=reporter,
            half_life=half_life,
            molecules=molecules,
            exposure=exposure,
            photons=photons,
            bleaching=bleaching,
        )
    if edges:
        write_table(edge_list(network, seed), edges)
    write_table(traces, output)
    echo(f"Simulated {traces.shape[1] - 1:,} cells, in {len(traces):,} frames.", err=True)


@app.command(epilog="Example: circakit network traces.tsv -o pairs.tsv")
def network(
    traces: Annotated[
        Path, Argument(help="Times and a trace for each cell, as for period; or a bare matrix.")
    ],
    interval: Annotated[
        float | None,
        Option(metavar="MINUTES", help="The time between frames, if the table does not give it."),
    ] = None,
    method: Annotated[str, Option(help="auto, afgc, lasso-afgc or learned.")] = "auto",
    fdr: Annotated[float, Option(help="The false-discovery rate at which pairs are called.")] = 0.1,
    report: Report = None,
    positions: Annotated[
        Path | None, Option(metavar="FILE", help="Each cell's x and y, for the report.")
    ] = None,
    layout: TraceLayout = None,
    id: Id = None,
    value: Value = None,
    sep: Sep = None,
    worksheet: Worksheet = None,
    layer: Layer = None,
    output: Output = None,
) -> None:
    """Infer which cell drives which."""
    from circakit.tables.formats.text import read_file, restore_first_row
    from circakit.tables.roles import COORDINATE_HEADERS

    check_outputs([output, report], [traces, positions])
    if positions and not report:
        raise InputError("--positions is for the picture in --report. Give both.")
    position_table = None
    if positions:
        with prefix_errors(positions):
            position_table = restore_first_row(read_file(positions, COORDINATE_HEADERS[:1]).table)
    with progress_and_notes("Inferring") as notes:
        result = circakit.inference(
            traces,
            interval=interval,
            method=method,
            fdr=fdr,
            layout=layout,
            id=id,
            value=value,
            sep=sep,
            worksheet=worksheet,
            layer=layer,
        )
    if report:
        from circakit.reports.network import network_page

        with prefix_errors(positions):
            page = network_page(result, position_table)
        page.save(report, traces.name, notes)
    write_result(result, output, report=None, source=traces.name, notes=notes)
