"""simulate and network."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import circakit
from circakit.cli.common import Output, Report, check_outputs, working
from circakit.errors import InputError, blaming

app = Typer()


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
    edges: Annotated[Path | None, Option(metavar="FILE", help="Write the true edges here.")] = None,
    output: Output = None,
) -> None:
    """Simulate coupled clock cells, and give each one's mRNA count."""
    from circakit.api.simulate import edge_list
    from circakit.networks.topologies import NAMED
    from circakit.tables.read import read_table
    from circakit.tables.write import write_table

    file = Path(network) if network not in NAMED and Path(network).exists() else None
    check_outputs([output, edges], [file])
    with working("Running"), blaming(network):
        given = read_table(file, ["source", "target"]) if file else network
        traces = circakit.simulate(given, hours, interval=interval, seed=seed, engine=engine)
    if edges:
        write_table(edge_list(given, seed), edges)
    write_table(traces, output)


@app.command(epilog="Example: circakit network traces.tsv -o pairs.tsv")
def network(
    traces: Annotated[Path, Argument(help="time_h and a column for each cell, or a bare matrix.")],
    interval: Annotated[
        float | None, Option(metavar="MINUTES", help="The time between a bare matrix's frames.")
    ] = None,
    method: Annotated[str, Option(help="auto, afgc, lasso-afgc or learned.")] = "auto",
    fdr: Annotated[float, Option(help="The false-discovery rate at which pairs are called.")] = 0.1,
    report: Report = None,
    positions: Annotated[
        Path | None, Option(metavar="FILE", help="Each cell's x and y, for the report.")
    ] = None,
    output: Output = None,
) -> None:
    """Infer which cell drives which."""
    from circakit.networks.traces import read_matrix
    from circakit.tables.write import write_table

    check_outputs([output, report], [traces, positions])
    if positions and not report:
        raise InputError("--positions is for the picture in --report. Give both.")
    with blaming(positions):
        places = read_matrix(positions, "x") if positions else None
    with working("Inferring") as notes, blaming(traces):
        result = circakit.network(
            read_matrix(traces, "time_h"), interval=interval, method=method, fdr=fdr
        )
    if report:
        from circakit.reports.network import network_page

        with blaming(positions):
            page = network_page(result, places)
        page.save(report, traces.name, notes)
    write_table(result, output)
