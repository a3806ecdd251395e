"""The command line. Each command imports what it needs, so that --help is quick."""

import logging
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import circakit
from circakit.errors import CircakitError, InputError, blaming

app = typer.Typer(
    help="Which genes are rhythmic, what time a sample was taken, and which cell drives which.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write the TSV here, not to standard output."),
]


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"circakit {circakit.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@app.command(epilog="Example: circakit detect liver.csv -o rhythms.tsv")
def detect(
    table: Annotated[Path, Argument(help="One feature a row, one sample a column.")],
    samples: Annotated[
        Path | None,
        Option(metavar="SHEET", help="sample, time_h, condition. Default: read the headers."),
    ] = None,
    period: Annotated[
        tuple[float, float], Option(metavar="MIN MAX", help="The periods to search, in hours.")
    ] = (20, 28),
    method: Annotated[
        str, Option(help="biocycle, jtk, ls, arser, meta2d or cosinor.")
    ] = "biocycle",
    scale: Annotated[str, Option(help="auto, as-is, log2 or counts.")] = "auto",
    output: Output = None,
) -> None:
    """Find the rhythmic features of a time course."""
    from circakit.tables.read import read_table
    from circakit.tables.study import tidy_sheet
    from circakit.tables.write import write_table

    _check_outputs([output], [table, samples])
    with blaming(samples):
        sheet = tidy_sheet(read_table(samples, ["sample", "time_h"])) if samples else None
    with blaming(table):
        result = circakit.detect(
            read_table(table), sheet, period=period, method=method, scale=scale
        )
    write_table(result, output)


@app.command(epilog="Example: circakit clock expression.tsv")
def clock(
    table: Annotated[Path, Argument(help="Mouse genes in rows, samples in columns.")],
    cohort: Annotated[
        bool, Option("--cohort", help="The samples are one tissue, collected around the clock.")
    ] = False,
    tissue: Annotated[
        str | None, Option(help="If known: liver, scn, heart, other and so on.")
    ] = None,
    species: Annotated[
        str | None, Option(help="Say 'mouse' if mouse symbols are written in capitals.")
    ] = None,
    output: Output = None,
) -> None:
    """Estimate the time of day at which each sample was taken."""
    from circakit.tables.read import read_table
    from circakit.tables.write import write_table

    _check_outputs([output], [table])
    with blaming(table):
        result = circakit.clock(read_table(table), cohort=cohort, tissue=tissue, species=species)
    write_table(result, output)


@app.command(epilog="Example: circakit geo GSE9202 GSE71868")
def geo(
    accessions: Annotated[list[str] | None, Argument(help="GEO series.")] = None,
    probe_maps: Annotated[
        Path | None,
        Option(metavar="DIR", help="GPLnnn.tsv.gz files. Default: CIRCAKIT_PROBE_MAPS."),
    ] = None,
    archs4: Annotated[
        Path | None, Option(metavar="FILE", help="ARCHS4's mouse file, for RNA-seq series.")
    ] = None,
    all_mouse: Annotated[
        bool, Option("--all-mouse", help="Every mouse expression series. A killed run resumes.")
    ] = False,
    batch: Annotated[
        tuple[int, int], Option(metavar="K N", help="Only the K-th of N parts of the series.")
    ] = (1, 1),
    output: Output = None,
) -> None:
    """Download GEO series, and estimate the time of day of each mouse sample."""
    from circakit.ncbi.command import each_series, make_stamper
    from circakit.tables.write import write_parts

    stamper = make_stamper(probe_maps, archs4, None, keep=not all_mouse)
    _check_outputs(
        [output], [archs4, *(stamper.probe_maps.glob("GPL*") if stamper.probe_maps else [])]
    )
    write_parts(each_series(accessions or [], stamper, all_mouse, batch), output)
    stamper.check_downloads()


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
    from circakit.networks.simulate import edge_list
    from circakit.networks.topologies import NAMED
    from circakit.tables.read import read_table
    from circakit.tables.write import write_table

    file = Path(network) if network not in NAMED and Path(network).exists() else None
    _check_outputs([output, edges], [file])
    with blaming(network):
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
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Draw the network here.")
    ] = None,
    positions: Annotated[
        Path | None, Option(metavar="FILE", help="Each cell's x and y, for the report.")
    ] = None,
    output: Output = None,
) -> None:
    """Infer which cell drives which."""
    from circakit.networks.traces import read_matrix
    from circakit.tables.write import write_table

    _check_outputs([output, report], [traces, positions])
    if positions and not report:
        raise InputError("--positions is for the picture in --report. Give both.")
    with blaming(positions):
        places = read_matrix(positions, "x") if positions else None
    with blaming(traces):
        result = circakit.network(
            read_matrix(traces, "time_h"), interval=interval, method=method, fdr=fdr
        )
    if report:
        from circakit.files import replacing
        from circakit.networks.report import network_report

        with blaming(positions):
            page = network_report(result, places, traces.name, fdr)
        with replacing(report) as partial:
            partial.write_text(page, encoding="utf-8")
    write_table(result, output)


def _check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Before any work is done."""
    taken = [path for path in inputs if path]
    for path in filter(None, outputs):
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise InputError(f"{path}: cannot be written. Name a file in a folder that exists.")
        if path.suffix.lower() in (".xlsx", ".xls"):
            raise InputError(f"{path}: the output is TSV, which Excel opens. Name it .tsv.")
        for other in taken:
            both_exist = path.is_file() and other.is_file()
            if path.samefile(other) if both_exist else path.resolve() == other.resolve():
                raise InputError(f"{path}: this would overwrite {other}. Choose another name.")
        taken.append(path)


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("circakit").setLevel(logging.INFO)
    try:
        app(prog_name="circakit")
    except (CircakitError, OSError) as error:
        typer.echo(f"circakit: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
