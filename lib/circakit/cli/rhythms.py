"""The commands `detect`, `compare`, `plan` and `example`.

The first three seem not to use most of their parameters: these declare the options to Typer, and
reach the Python function of the command through the `context`.
"""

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
    Report,
    Scale,
    Sep,
    Value,
    Worksheet,
    Zeros,
    check_outputs,
    command_options,
    progress_and_notes,
    run_on_tables,
    write_result,
)
from circakit.errors import InputError
from circakit.rhythms.methods import DEFAULT_METHOD, METHODS

app = Typer()

Tables = Annotated[
    list[Path],
    Argument(
        metavar="TABLE...",
        help="TSV, CSV, xlsx or h5ad; - is standard input. With several, each is a condition.",
    ),
]
Sheet = Annotated[
    Path | None,
    Option(
        metavar="SHEET", help="A table of sample, time_h and condition. Default: read the headers."
    ),
]
By = Annotated[
    str | None, Option(metavar="COLUMN", help="The column of conditions; none pools them.")
]
Subject = Annotated[
    str | None,
    Option(
        metavar="COLUMN",
        help="The column of subjects, or none. A subject's samples at one time are merged, and "
        "those at several are repeated measures. Default: any column headed as a subject's, such "
        "as subject, participant or mouse_id.",
    ),
]
Adjust = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="A covariate, or none; repeatable. Default: batch and sex."),
]
Fdr = Annotated[float, Option(metavar="RATE", help="The false-discovery rate for calls.")]
MinAmplitude = Annotated[
    float,
    Option(metavar="X", help="A row of a smaller amplitude, on the scale analysed, gets q = 1."),
]
Normalise = Annotated[
    bool | None,
    Option(help="Normalise by size factors. Default: for counts and genome-wide tables."),
]
NormaliseTo = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="A reference gene or spike-in to normalise to; repeatable."),
]
Symbols = Annotated[
    str | None,
    Option(metavar="mouse|human|rat", help="Add symbols for Ensembl or Entrez IDs (a download)."),
]


@app.command(epilog="Example: circakit detect liver.csv -o rhythms.tsv --report rhythms.html")
def detect(
    context: Context,
    tables: Tables,
    samples: Sheet = None,
    by: By = None,
    period: Annotated[
        tuple[float, float], Option(metavar="MIN MAX", help="The periods to search, in hours.")
    ] = (20, 28),
    method: Annotated[str, Option(help=f"One of {', '.join(METHODS)}.")] = DEFAULT_METHOD,
    untimed: Annotated[
        bool, Option("--untimed", help="The samples have no times: infer them from clock genes.")
    ] = False,
    species: Annotated[
        str | None, Option(metavar="mouse|human", help="With --untimed. Default: mouse.")
    ] = None,
    hours: Annotated[
        tuple[float, float] | None,
        Option(metavar="FROM TO", help="With --untimed: all were taken between these hours."),
    ] = None,
    subject: Subject = None,
    adjust: Adjust = None,
    fdr: Fdr = 0.05,
    min_amplitude: MinAmplitude = 0,
    scale: Scale = "auto",
    zeros: Zeros = "auto",
    normalise: Normalise = None,
    normalise_to: NormaliseTo = None,
    symbols: Symbols = None,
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
    """Find the rhythmic features of a time course."""
    run_on_tables(circakit.detection, "Analysing", context)


@app.command(epilog="Example: circakit compare liver.csv --samples sheet.csv --report changes.html")
def compare(
    context: Context,
    tables: Tables,
    samples: Sheet = None,
    by: By = None,
    reference: Annotated[
        str | None, Option(metavar="LEVEL", help="The condition to compare the others with.")
    ] = None,
    within: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Compare in each level, and test the interaction."),
    ] = None,
    period: Annotated[float, Option(metavar="HOURS", help="The period of the rhythms.")] = 24,
    subject: Subject = None,
    adjust: Adjust = None,
    fdr: Fdr = 0.05,
    min_amplitude: MinAmplitude = 0,
    scale: Scale = "auto",
    zeros: Zeros = "auto",
    normalise: Normalise = None,
    normalise_to: NormaliseTo = None,
    symbols: Symbols = None,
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
    """Test whether rhythms differ between conditions."""
    run_on_tables(circakit.comparison, "Analysing", context)


@app.command(epilog="Example: circakit plan --times 0,4,8,12,16,20 --pilot liver.csv --compare")
def plan(
    context: Context,
    times: Annotated[str, Option(metavar="H,H,...", help="The hours to sample.")],
    replicates: Annotated[
        str, Option(metavar="N,N,...", help="The numbers of replicates at each time to try.")
    ] = "1,2,3,4",
    pilot: Annotated[
        Path | None,
        Option(metavar="TABLE", help="A time course to take amplitudes and noise from."),
    ] = None,
    samples: Sheet = None,
    amplitude: Annotated[
        float | None,
        Option(metavar="X", help="Half of peak to trough. Default: the pilot's, or 0.5."),
    ] = None,
    noise: Annotated[
        float | None, Option(metavar="X", help="A replicate's SD. Default: the pilot's, or 0.25.")
    ] = None,
    rhythmic: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="The rhythmic share of the features. Default: the pilot's, or 0.2.",
        ),
    ] = None,
    features: Annotated[
        int | None, Option(metavar="N", help="The table's rows. Default: the pilot's, or 15,000.")
    ] = None,
    compare: Annotated[
        bool, Option("--compare", help="Plan to find changes between two conditions.")
    ] = False,
    fdr: Fdr = 0.05,
    scale: Scale = "auto",
    seed: Annotated[int, Option(help="The seed of the simulation.")] = 0,
    output: Output = None,
    report: Report = None,
) -> None:
    """Find how many replicates a time course needs."""
    check_outputs([output, report], [pilot, samples])
    with progress_and_notes("Simulating") as notes:
        result = circakit.planning(**command_options(context))
    write_result(result, output, report, pilot.name if pilot else "stated effects", notes)


@app.command(epilog="Example: circakit example")
def example(folder: Annotated[Path, Argument(help="Where to write it.")] = Path()) -> None:
    """Write a small simulated study to try the commands on."""
    from circakit.files import atomic_write

    counts, sheet = circakit.example()
    tables = {"simulated_counts.csv": counts, "simulated_samples.csv": sheet}
    files = {
        folder / name: table.to_csv(index=False, lineterminator="\n").encode()
        for name, table in tables.items()
    }
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path}: this would be overwritten. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        with atomic_write(path) as partial:
            partial.write_bytes(content)
        echo(f"Wrote {path}.", err=True)
