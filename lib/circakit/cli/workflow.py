"""The commands `fetch` and `workflow`."""

import os
import subprocess
import sys
from typing import Annotated, Any

from typer import Argument, Context, Typer
from typer.core import TyperCommand

import circakit
from circakit.cli.common import progress_and_notes

app = Typer()


class _PassThroughCommand(TyperCommand):
    """A command that leaves every argument for Snakemake, even `--`, which a parser would take."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        asks_for_help = args in (["--help"], ["-h"])
        super().parse_args(ctx, args if asks_for_help else [])
        ctx.args = args
        return args


@app.command(epilog="Example: circakit fetch")
def fetch(
    names: Annotated[
        list[str] | None, Argument(help="Data sets or GEO series. Default: all of the workflow's.")
    ] = None,
) -> None:
    """Fill the cache, for compute nodes without internet."""
    with progress_and_notes("Fetching"):
        circakit.fetch(names or [])


@app.command(
    epilog="Example: circakit workflow --cores 2 --config scale=demo",
    options_metavar="[SNAKEMAKE ARGS]",
    cls=_PassThroughCommand,
)
def workflow(context: Context) -> None:
    """Run the packaged workflow in the current folder."""
    from circakit.cli.launch import snakemake_command

    command = snakemake_command(context.args)
    if os.name == "nt":  # There, execv neither quotes its arguments nor waits.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
