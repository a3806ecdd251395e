"""The commands `clock`, `train` and `geo`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer, echo

import circakit
from circakit.cli.common import (
    Id,
    Layer,
    Layout,
    LightsOn,
    Output,
    ProbeMaps,
    Report,
    Scale,
    Sep,
    Value,
    Worksheet,
    Zeros,
    check_outputs,
    progress_and_notes,
    run_on_tables,
    write_result,
)
from circakit.errors import InputError

app = Typer()

Method = Annotated[
    str,
    Option(
        metavar="circakit|bioclock", help="Our clock, or BIO_CLOCK as published (no intervals)."
    ),
]


@app.command(epilog="Example: circakit clock expression.tsv --report times.html")
def clock(
    context: Context,
    tables: Annotated[list[Path], Argument(metavar="TABLE...", help="Genes by samples.")],
    samples: Annotated[
        Path | None, Option(metavar="SHEET", help="sample, and time_h, condition or both.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="The column of conditions; none pools them.")
    ] = None,
    reference: Annotated[
        str | None, Option(metavar="LEVEL", help="The condition that shifts are measured from.")
    ] = None,
    groups: Annotated[
        Path | None, Option(metavar="FILE", help="Write whether each condition's clock runs.")
    ] = None,
    method: Method = "circakit",
    cohort: Annotated[
        bool, Option("--cohort", help="The samples are one tissue, collected around the clock.")
    ] = False,
    hours: Annotated[
        tuple[float, float] | None,
        Option(metavar="FROM TO", help="With --cohort: all were taken between these hours."),
    ] = None,
    tissue: Annotated[
        str | None, Option(help="If known: liver, scn, heart, other and so on.")
    ] = None,
    species: Annotated[
        str | None,
        Option(metavar="mouse|human", help="Default: mouse. Human is for solid tissues."),
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="MODEL.npz", help="A clock from `circakit train`.")
    ] = None,
    scale: Scale = "auto",
    zeros: Zeros = "auto",
    probe_maps: ProbeMaps = None,
    layout: Layout = None,
    id: Id = None,
    value: Value = None,
    sep: Sep = None,
    worksheet: Worksheet = None,
    layer: Layer = None,
    lights_on: LightsOn = None,
    output: Output = None,
    report: Report = None,
) -> None:
    """Estimate the time of day at which each sample was taken, and whether clocks run."""
    check_outputs([output, report, groups], [*tables, samples, model])
    run_on_tables(circakit.time_stamps, "Telling the time", context)


@app.command(epilog="Example: circakit train biopsies.csv --samples sheet.csv -o clock.npz")
def train(
    tables: Annotated[list[Path], Argument(metavar="TABLE...", help="Features by samples.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL.npz", help="Write the model here.")
    ],
    samples: Annotated[
        Path | None, Option(metavar="SHEET", help="sample, time_h, and any subject or study.")
    ] = None,
    subject: Annotated[
        str | None, Option(metavar="COLUMN", help="The groups to leave out, to measure the error.")
    ] = None,
    scale: Scale = "auto",
    zeros: Zeros = "auto",
    layout: Layout = None,
    id: Id = None,
    value: Value = None,
    sep: Sep = None,
    worksheet: Worksheet = None,
    layer: Layer = None,
    lights_on: LightsOn = None,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Write each sample's held-out time here.")
    ] = None,
) -> None:
    """Fit a clock to your own timed samples, and print its held-out error."""
    from circakit.tables.write import write_table

    check_outputs([output, predictions], [*tables, samples])
    with progress_and_notes("Training"):
        trained = circakit.train(
            tables,
            samples,
            subject=subject,
            scale=scale,
            zeros=zeros,
            layout=layout,
            id=id,
            value=value,
            sep=sep,
            worksheet=worksheet,
            layer=layer,
            lights_on=lights_on,
        )
    trained.save(output)
    if predictions:
        write_table(trained.predictions, predictions)
    write_table(trained.results)
    echo("\n".join([*trained.alerts, trained.headline]), err=True)


@app.command(epilog="Example: circakit geo GSE9202 GSE71868")
def geo(
    accessions: Annotated[list[str] | None, Argument(help="GEO series.")] = None,
    method: Method = "circakit",
    probe_maps: ProbeMaps = None,
    archs4: Annotated[
        Path | None, Option(metavar="FILE", help="ARCHS4's mouse file, for RNA-seq series.")
    ] = None,
    counts: Annotated[
        list[Path] | None,
        Option(metavar="TABLE", help="The series' values, if its matrix has none. Repeatable."),
    ] = None,
    all_mouse: Annotated[
        bool, Option("--all-mouse", help="Every mouse expression series. A killed run resumes.")
    ] = False,
    batch: Annotated[
        tuple[int, int], Option(metavar="K N", help="Only the K-th of N parts of the series.")
    ] = (1, 1),
    output: Output = None,
    report: Report = None,
) -> None:
    """Download GEO series, and estimate the time of day of each mouse sample."""
    from circakit.api.geo import geo_run
    from circakit.remote.geo.addresses import probe_maps_folder
    from circakit.tables.write import write_parts

    if all_mouse and report:
        raise InputError("all of GEO is too much for one report. Name the series to draw.")
    maps_folder = probe_maps_folder(probe_maps)
    maps = maps_folder.glob("GPL*") if maps_folder else []
    check_outputs([output, report], [archs4, *maps, *(counts or [])])

    stamping = geo_run(
        accessions or [],
        method=method,
        probe_maps=probe_maps,
        archs4=archs4,
        counts=counts or None,
        all_mouse=all_mouse,
        batch=batch,
    )
    if all_mouse:
        # Rows that reach the terminal as they come leave no room for a progress bar.
        with progress_and_notes("Stamping") if output else nullcontext():
            write_parts(stamping.rows_by_series, output)
    else:
        with progress_and_notes("Stamping") as notes:
            result = stamping.result()
        write_result(result, output, report, ", ".join(result.results.series.unique()), notes)
    stamping.check_downloads()
