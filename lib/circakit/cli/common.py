"""What the commands share: their common options, and the steps before and after the analysis."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from circakit import progress
from circakit.errors import InputError
from circakit.files import check_writable
from circakit.reports.notes import record_messages

if TYPE_CHECKING:
    from circakit.results import Result

log = logging.getLogger(__name__)


Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write the TSV here, not to standard output."),
]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", help="Also write a report that opens in a browser.")
]
Layout = Annotated[
    str | None,
    Option(
        metavar="columns|rows|long",
        help="Samples in columns, samples in rows, or a measurement in each row.",
    ),
]
TraceLayout = Annotated[
    str | None,
    Option(
        metavar="columns|rows|long",
        help="Traces in columns, traces in rows, or a reading in each row.",
    ),
]
Id = Annotated[str | None, Option(metavar="COLUMN", help="The column that names the features.")]
Value = Annotated[
    str | None,
    Option(metavar="NAME", help="The column of measurements, or one of a file's tables."),
]
Sep = Annotated[
    str | None, Option(metavar="CHARACTER", help="The separator; or tab, comma, semicolon, space.")
]
Worksheet = Annotated[
    str | None,
    Option(metavar="NAME", help="The worksheet. Default: the first visible one with a table."),
]
Layer = Annotated[
    str | None, Option(metavar="NAME", help="An AnnData's layer. Default: counts, or else X.")
]
LightsOn = Annotated[
    str | None,
    Option(metavar="HH:MM", help="Count dates and clock times from lights-on of the first day."),
]
Scale = Annotated[
    str, Option(metavar="SCALE", help="auto, as-is, log2 (take logs), counts, or ct (qPCR).")
]
Zeros = Annotated[
    str, Option(metavar="auto|missing|measured", help="Whether 0 means 'not quantified'.")
]
ProbeMaps = Annotated[
    Path | None,
    Option(metavar="DIR", help="GPLnnn.tsv.gz files, for GEO. Default: CIRCAKIT_PROBE_MAPS."),
]


@contextmanager
def progress_and_notes(description: str) -> Iterator[list[str]]:
    """Show progress on a terminal, and yield a list that gathers the messages, for a report."""
    with progress.show_progress(description), record_messages() as notes:
        yield notes


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse an output that cannot be written, or that would overwrite an input or another output.

    Call this before the analysis, so that no work is lost.
    """
    in_use = [Path("/dev/stdin") if str(path) == "-" else path for path in inputs if path]
    for path in filter(None, outputs):
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise InputError(f"{path}: cannot be written. Name a file in a folder that exists.")
        if path.suffix.lower() in (".xlsx", ".xls"):
            raise InputError(f"{path}: the output is TSV, which Excel opens. Name it .tsv.")
        for other in in_use:
            if _is_same_file(path, other):
                raise InputError(f"{path}: this would overwrite {other}. Choose another name.")
        try:
            check_writable(path)
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}.") from error
        in_use.append(path)


def _is_same_file(first: Path, second: Path) -> bool:
    if first.is_file() and second.is_file():
        return first.samefile(second)  # This also sees through hard links.
    return first.resolve() == second.resolve()


def write_result(
    result: "Result", output: Path | None, report: Path | None, source: str, notes: list[str]
) -> None:
    """Write the report, if one was asked for, and the table, and log a line that sums them up."""
    from circakit.tables.write import write_table

    if report:
        # Imported here, since matplotlib takes as long to load as a study does to analyse.
        from circakit.reports.pages import report_page

        report_page(result).save(report, source, notes)
    write_table(result.results, output)
    log.info("%s", result.headline)


def command_options(context: Context) -> dict[str, Any]:
    """Give a command's arguments by name, without those that say where its results go."""
    return {key: value for key, value in context.params.items() if key not in ("output", "report")}


def run_on_tables(command: Callable[..., "Result"], description: str, context: Context) -> None:
    """Call a command's function on its `tables`, and write the results.

    Each other option is passed on as the keyword of the same name.
    """
    options = command_options(context)
    tables = [Path(table) for table in options.pop("tables")]
    output = _optional_path(context.params["output"])
    report = _optional_path(context.params["report"])
    samples = _optional_path(options.get("samples"))
    model = _optional_path(options.get("model"))
    # A sample's folder stands for the quantifier's file in it.
    in_folders = [file for table in tables if table.is_dir() for file in table.iterdir()]
    check_outputs([output, report], [*tables, *in_folders, samples, model])
    with progress_and_notes(description) as notes:
        result = command(tables, **options)
    write_result(result, output, report, ", ".join(table.name for table in tables), notes)


def _optional_path(path: str | None) -> Path | None:
    return None if path is None else Path(path)
