"""clock and geo."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import circakit
from circakit.cli.common import Output, Report, check_outputs, working
from circakit.errors import InputError, blaming

app = Typer()


@app.command(epilog="Example: circakit clock expression.tsv --report times.html")
def clock(
    table: Annotated[Path, Argument(help="Mouse genes by samples.")],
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
    report: Report = None,
) -> None:
    """Estimate the time of day at which each sample was taken."""
    from circakit.tables.read import read_table
    from circakit.tables.write import write_table

    check_outputs([output, report], [table])
    with working("Telling the time") as notes, blaming(table):
        result = circakit.clock(read_table(table), cohort=cohort, tissue=tissue, species=species)
    if report:
        from circakit.reports.stamps import stamps_page

        stamps_page(result).save(report, table.name, notes)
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
    report: Report = None,
) -> None:
    """Download GEO series, and estimate the time of day of each mouse sample."""
    import pandas as pd

    from circakit.api.geo import each_series, make_stamper
    from circakit.tables.write import write_parts, write_table

    if all_mouse and report:
        raise InputError("all of GEO is too much for one report. Name the series to draw.")
    stamper = make_stamper(probe_maps, archs4, None, keep=not all_mouse)
    maps = stamper.probe_maps.glob("GPL*") if stamper.probe_maps else []
    check_outputs([output, report], [archs4, *maps])
    parts = each_series(accessions or [], stamper, all_mouse, batch)
    if output and not report:
        with working("Stamping"):
            write_parts(parts, output)
    elif all_mouse:
        write_parts(parts)  # Its rows reach the terminal as they come, where a bar would be.
    else:
        with working("Stamping") as notes:
            result = pd.concat(parts, ignore_index=True)
        if report:
            from circakit.reports.stamps import stamps_page

            stamps_page(result).save(report, ", ".join(result.series.unique()), notes)
        write_table(result, output)
    stamper.check_downloads()
