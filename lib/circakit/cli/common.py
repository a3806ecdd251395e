"""What the commands share."""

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


def _text(metavar: str, about: str) -> Any:
    return Option(metavar=metavar, help=about)


Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write the TSV here, not to standard output."),
]
Report = Annotated[Path | None, _text("FILE.html", "Also write a report that opens in a browser.")]
Layout = Annotated[
    str | None, _text("columns|rows|long", "Samples in columns or rows, or a measurement a row.")
]
Id = Annotated[str | None, _text("COLUMN", "The column that names the features.")]
Value = Annotated[str | None, _text("COLUMN", "A long table's column of measurements.")]
Sep = Annotated[str | None, _text("CHARACTER", "The separator; or tab, comma, semicolon, space.")]
Worksheet = Annotated[str | None, _text("NAME", "Default: the first visible one with a table.")]
Scale = Annotated[str, _text("SCALE", "auto, as-is, log2 (take logs), counts, or ct (qPCR).")]
Zeros = Annotated[str, _text("auto|missing|measured", "Whether 0 means 'not quantified'.")]
ProbeMaps = Annotated[
    Path | None, _text("DIR", "GPLnnn.tsv.gz files, for GEO. Default: CIRCAKIT_PROBE_MAPS.")
]


@contextmanager
def working(description: str) -> Iterator[list[str]]:
    """Show progress on a terminal, and keep the messages for a report."""
    with progress.show_progress(description), record_messages() as notes:
        yield notes


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Before any work is done."""
    taken = [Path("/dev/stdin") if str(path) == "-" else path for path in inputs if path]
    for path in filter(None, outputs):
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise InputError(f"{path}: cannot be written. Name a file in a folder that exists.")
        if path.suffix.lower() in (".xlsx", ".xls"):
            raise InputError(f"{path}: the output is TSV, which Excel opens. Name it .tsv.")
        for other in taken:
            both_exist = path.is_file() and other.is_file()
            if path.samefile(other) if both_exist else path.resolve() == other.resolve():
                raise InputError(f"{path}: this would overwrite {other}. Choose another name.")
        try:
            check_writable(path)
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}.") from error
        taken.append(path)


def deliver(
    result: "Result", output: Path | None, report: Path | None, source: str, notes: list[str]
) -> None:
    """The report, the table, and a last line that sums them up."""
    from circakit.tables.write import write_table

    if report:
        # Imported here, since matplotlib takes as long to load as a study does to analyse.
        from circakit.reports.pages import report_page

        report_page(result).save(report, source, notes)
    write_table(result.results, output)
    log.info("%s", result.headline)


def options_of(context: Context) -> dict[str, Any]:
    """A command's options, less where its results go."""
    return {key: own for key, own in context.params.items() if key not in ("output", "report")}


def run(command: Callable[..., "Result"], description: str, context: Context) -> None:
    """Call a command's function on `tables`. Each other option is its keyword of the same name."""
    options = options_of(context)
    tables = list(map(Path, options.pop("tables")))
    output, report = (_path(context.params[name]) for name in ("output", "report"))
    check_outputs(
        [output, report], [*tables, *(_path(options.get(n)) for n in ("samples", "model"))]
    )
    with working(description) as notes:
        result = command(tables, **options)
    deliver(result, output, report, ", ".join(table.name for table in tables), notes)


def _path(given: str | None) -> Path | None:
    return None if given is None else Path(given)
