"""detect, compare and example."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer, echo

import circakit
from circakit.cli.common import Output, Report, check_outputs, working
from circakit.errors import InputError
from circakit.rhythms.methods import DEFAULT_METHOD, METHODS

app = Typer()

Table = Annotated[Path, Argument(help="Features by samples: TSV, CSV or xlsx, gzipped or not.")]
Sheet = Annotated[
    Path | None,
    Option(metavar="SHEET", help="sample, time_h, condition. Default: read the headers."),
]
By = Annotated[
    str | None, Option(metavar="COLUMN", help="The sheet's column of groups. Default: condition.")
]
Scale = Annotated[str, Option(help="auto, as-is, log2 or counts.")]


@app.command(epilog="Example: circakit detect liver.csv -o rhythms.tsv --report rhythms.html")
def detect(
    table: Table,
    samples: Sheet = None,
    by: By = None,
    period: Annotated[
        tuple[float, float], Option(metavar="MIN MAX", help="The periods to search, in hours.")
    ] = (20, 28),
    method: Annotated[str, Option(help=f"One of {', '.join(METHODS)}.")] = DEFAULT_METHOD,
    scale: Scale = "auto",
    output: Output = None,
    report: Report = None,
) -> None:
    """Find the rhythmic features of a time course."""
    _run("detect", table, samples, output, report, by=by, period=period, method=method, scale=scale)


@app.command(epilog="Example: circakit compare liver.csv --samples sheet.csv --report changes.html")
def compare(
    table: Table,
    samples: Sheet = None,
    by: By = None,
    period: Annotated[float, Option(metavar="HOURS", help="The period of the rhythms.")] = 24,
    scale: Scale = "auto",
    output: Output = None,
    report: Report = None,
) -> None:
    """Test whether rhythms differ between conditions."""
    _run("compare", table, samples, output, report, by=by, period=period, scale=scale)


@app.command(epilog="Example: circakit example")
def example(folder: Annotated[Path, Argument(help="Where to write it.")] = Path()) -> None:
    """Write a small simulated study to try the commands on."""
    from circakit.files import replacing

    names = ("simulated_counts.csv", "simulated_samples.csv")
    texts = [table.to_csv(index=False, lineterminator="\n") for table in circakit.example()]
    files = {folder / name: text.encode() for name, text in zip(names, texts, strict=True)}
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path}: this would be overwritten. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        with replacing(path) as partial:
            partial.write_bytes(content)
        echo(f"Wrote {path}.", err=True)


def _run(
    command: str, table: Path, sheet: Path | None, output: Path | None, report: Path | None,
    **options: Any,
) -> None:  # fmt: skip
    from circakit.reports.study_files import analyse_files
    from circakit.tables.write import write_table

    check_outputs([output, report], [table, sheet])
    with working("Analysing"):
        results = analyse_files(command, table, sheet, report, **options)
    write_table(results, output)
