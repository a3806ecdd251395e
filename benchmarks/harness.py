"""What the benchmarks share: made-up tables, R, and timed processes on one core."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.stats.arrays import Array

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    printed: str


def made_up_table(rows: int, times: Array, missing: float = 0, digits: int = 4) -> pd.DataFrame:
    """A third of the rows are cosines, of amplitudes up to three times the noise."""
    rng = np.random.default_rng(0)
    amplitude = rng.uniform(0, 3, (rows, 1)) * (rng.random((rows, 1)) < 1 / 3)
    cycles = times / rng.uniform(20, 28, (rows, 1)) + rng.random((rows, 1))
    values = 10 + amplitude * np.cos(2 * np.pi * cycles) + rng.standard_normal(cycles.shape)
    values[rng.random(values.shape) < missing] = np.nan
    ids = pd.Index([f"g{row}" for row in range(rows)], name="id")
    return pd.DataFrame(values.round(digits), ids, [f"{hour:g}" for hour in times])


def timed(command: Sequence[object]) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)),
        env=os.environ | ONE_THREAD,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        printed = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024, printed)


def metacycle(table: Path, methods: str, output: Path, mle: str = "auto") -> Cost:
    """Needs an Rscript with MetaCycle on the PATH: conda-forge has r-metacycle."""
    return timed(["Rscript", Path(__file__).with_name("metacycle.R"), table, methods, mle, output])
