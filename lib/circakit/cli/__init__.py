"""The command line. Each command imports what it needs, so that --help is quick."""

import gc
import logging
import signal
import sys
from typing import Annotated

import typer

import circakit
from circakit.cli import networks, pathways, recordings, rhythms, timing, workflow
from circakit.errors import CircakitError, InputError, on_command_line

app = typer.Typer(
    help="Which genes are rhythmic, what time a sample was taken, and which cell drives which.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for module in (rhythms, pathways, recordings, timing, networks, workflow):
    app.add_typer(module.app)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"circakit {circakit.__version__}")
        raise typer.Exit


@app.callback()
def _global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass  # Typer takes the options that go before any command from this signature.


class _StderrHandler(logging.Handler):
    """A handler that looks up standard error for each message, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        sys.stderr.write(f"{record.getMessage()}\n")


def main() -> None:
    """Run the command line. Bad input exits with status 2, and any other known failure with 1."""
    logging.basicConfig(handlers=[_StderrHandler()])
    logging.getLogger("circakit").setLevel(logging.INFO)
    # Imports and tables make many objects and few reference cycles, so collect garbage rarely.
    gc.set_threshold(200_000)
    on_command_line.set(True)
    # Turn a request to stop into an exception, so that every unfinished file is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="circakit")
    except (CircakitError, OSError) as error:
        typer.echo(f"circakit: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        gc.freeze()  # Python would otherwise search all its objects for cycles as it exits.
