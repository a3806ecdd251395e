"""Running circakit as a user does."""

import io
import subprocess
import sys

import pandas as pd


def run(*arguments, **options):
    command = [sys.executable, "-m", "circakit", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def table_of(process):
    assert process.returncode == 0, process.stderr
    return pd.read_csv(io.StringIO(process.stdout), sep="\t")
