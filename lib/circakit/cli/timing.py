"""clock and geo."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

import circakit
from circakit.cli.common import (
    Id,
    Layout,
    Output,
    ProbeMaps,
    Report,
    Scale,
    Sep,
    Value,
    Worksheet,
    Zeros,
    check_outputs,
    deliver,
    run,
    working,
)
from circakit.errors import InputError

app = Typer()


@app.command(epilog="Example: circakit clock expression.tsv --report times.html")
def clock(
    context: Context,
    tables: Annotated[list[Path], Argument(metavar="TABLE...", help="Mouse genes by samples.")],
    cohort: Annotated[
        bool, Option("--cohort", help="The samples are one tissue, collected around the clock.")
    ] = False,
    tissue: Annotated[
        str | None, Option(help="If known: liver, scn, heart, other and so on.")
    ] = None,
    species: Annotated[
        str | None, Option(help="Say 'mouse' if mouse symbols are written in capitals.")
    ] = None,
    scale: Scale = "auto",
    zeros: Zeros = "auto",
    probe_maps: ProbeMaps = None,
    layout: Layout = None,
    id: Id = None,
    value: Value = None,
    sep: Sep = None,
    worksheet: Worksheet = None,
    output: Output = None,
    report: Report = None,
) -> None:
    """Estimate the time of day at which each sample was taken."""
    run(circakit.time_stamps, "Telling the time", context)


@app.command(epilog="Example: circakit geo GSE9202 GSE71868")
def geo(
    accessions: Annotated[list[str] | None, Argument(help="GEO series.")] = None,
    probe_maps: ProbeMaps = None,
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
    report: Report = None,
) -> None:
    """Download GEO series, and estimate the time of day of each mouse sample."""
    import pandas as pd

    from circakit.api.geo import each_series, make_stamper
    from circakit.tables.write import write_parts
    from circakit.timing.result import TimeStamps

    if all_mouse and report:
        raise InputError("all of GEO is too much for one report. Name the series to draw.")
    stamper = make_stamper(probe_maps, archs4, None, keep=not all_mouse)
    maps = stamper.probe_maps.glob("GPL*") if stamper.probe_maps else []
    check_outputs([output, report], [archs4, *maps])
    parts = each_series(accessions or [], stamper, all_mouse, batch)
    if all_mouse:
        # Rows that reach the terminal as they come leave no room for a bar.
        with working("Stamping") if output else nullcontext():
            write_parts(parts, output)
    else:
        with working("Stamping") as notes:
            stamps = pd.concat(parts, ignore_index=True)
        deliver(TimeStamps(stamps), output, report, ", ".join(stamps.series.unique()), notes)
    stamper.check_downloads()
