"""Running circakit as a user does."""

import io
import subprocess
import sys

import pandas as pd


def run(*arguments, before=None, **options):
    """Run the command line in a new process. `before` is Python to run first, in that process."""
    start = ["-c", f"{before}; import circakit.__main__"] if before else ["-m", "circakit"]
    command = [sys.executable, *start, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def table_of(process):
    """Check that a process succeeded, and read the table that it printed."""
    assert process.returncode == 0, process.stderr
    return pd.read_csv(io.StringIO(process.stdout), sep="\t")
