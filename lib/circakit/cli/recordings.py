"""The command `period`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import circakit
from circakit.cli.common import (
    Layer,
    LightsOn,
    Output,
    Report,
    Sep,
    Worksheet,
    check_outputs,
    progress_and_notes,
    write_result,
)

log = logging.getLogger(__name__)
app = Typer()


@app.command(epilog="Example: circakit period plate.xlsx --wells layout.csv --groups groups.tsv")
def period(
    traces: Annotated[
        list[Path],
        Argument(help="Times and a column for each well; or BioDare2, LumiCycle or Gen5 files."),
    ],
    wells: Annotated[
        Path | None, Option(metavar="SHEET", help="A table of well and condition, or a plate map.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="The sheet's column of conditions.")
    ] = None,
    reference: Annotated[
        str | None, Option(metavar="LEVEL", help="The condition to compare the others with.")
    ] = None,
    within: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Give each plate or experiment its own reference."),
    ] = None,
    treatment: Annotated[
        float | None,
        Option(metavar="H", help="Measure the phase shift at this hour, and each side's period."),
    ] = None,
    from_: Annotated[
        float | None, Option("--from", metavar="H", help="Leave out earlier frames.")
    ] = None,
    to: Annotated[float | None, Option(metavar="H", help="Leave out later frames.")] = None,
    period: Annotated[
        tuple[float, float], Option(metavar="MIN MAX", help="The range of periods, in hours.")
    ] = (16, 36),
    fdr: Annotated[
        float, Option(help="The false-discovery rate for calling traces rhythmic.")
    ] = 0.05,
    groups: Annotated[
        Path | None, Option(metavar="FILE", help="Write the comparison of conditions here.")
    ] = None,
    report: Report = None,
    interval: Annotated[
        float | None,
        Option(metavar="MINUTES", help="The time between frames, if the table does not give it."),
    ] = None,
    layout: Annotated[
        str | None,
        Option(
            metavar="columns|rows|long",
            help="Traces in columns, traces in rows, or a reading in each row.",
        ),
    ] = None,
    id: Annotated[
        str | None, Option(metavar="COLUMN", help="The column that names the traces.")
    ] = None,
    value: Annotated[
        str | None,
        Option(metavar="NAME", help="A long table's column of readings, or a Gen5 read."),
    ] = None,
    sep: Sep = None,
    worksheet: Worksheet = None,
    layer: Layer = None,
    lights_on: LightsOn = None,
    output: Output = None,
) -> None:
    """Give the period of each well of a luminescence recording, and compare conditions."""
    from circakit.tables.write import write_table

    check_outputs([output, groups, report], [*traces, wells])
    with progress_and_notes("Fitting") as notes:
        result = circakit.periodicity(
            traces,
            wells,
            by=by,
            reference=reference,
            within=within,
            treatment=treatment,
            from_=from_,
            to=to,
            period=period,
            fdr=fdr,
            interval=interval,
            layout=layout,
            id=id,
            value=value,
            sep=sep,
            worksheet=worksheet,
            layer=layer,
            lights_on=lights_on,
        )
    if groups:
        write_table(result.groups, groups)
    for line in (*result.details, *result.alerts):
        log.info("%s", line)
    write_result(result, output, report, ", ".join(path.name for path in traces[:5]), notes)
