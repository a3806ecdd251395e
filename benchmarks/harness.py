"""What the speed benchmarks share: made-up tables, R, CPU time on one core, and their table.

Each benchmark prints its table, or writes it to the file named, with a run.yaml beside it. A row
is one piece of our work, beside something to judge it by that was timed in the same run.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import yaml
from threadpoolctl import threadpool_limits

from circakit.files import atomic_write
from circakit.stats.arrays import Array
from circakit.tables.write import write_table
from circakit.workflow.record import run_record

CIRCAKIT = [sys.executable, "-m", "circakit"]
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
# Work is repeated up to this many times, or until it has taken this many seconds in all.
MOST_RUNS = 3
ENOUGH_SECONDS = 6
# A child's peak memory starts at its parent's, so a small process stands between us and the work.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"\\n{used.ru_utime + used.ru_stime} {used.ru_maxrss / 1024}")
"""


class CpuCost(NamedTuple):
    """The CPU time of a piece of work, and its peak memory if it was a whole process."""

    seconds: float
    megabytes: float = np.nan
    seconds_sd: float = np.nan


class Timing(NamedTuple):
    """A row of the table: a piece of our work, and what it is set against."""

    what: str
    ours: CpuCost
    against: str
    theirs: CpuCost


def made_up_table(rows: int, times: Array, missing: float = 0, digits: int = 4) -> pd.DataFrame:
    """Make a table in which a third of the rows are cosines, of up to three times the noise."""
    rng = np.random.default_rng(0)
    amplitude = rng.uniform(0, 3, (rows, 1)) * (rng.random((rows, 1)) < 1 / 3)
    cycles = times / rng.uniform(20, 28, (rows, 1)) + rng.random((rows, 1))
    values = 10 + amplitude * np.cos(2 * np.pi * cycles) + rng.standard_normal(cycles.shape)
    values[rng.random(values.shape) < missing] = np.nan
    ids = pd.Index([f"g{row}" for row in range(rows)], name="id")
    return pd.DataFrame(values.round(digits), ids, [f"{hour:g}" for hour in times])


def time_call(work: Callable[[], object], most_runs: int = MOST_RUNS) -> CpuCost:
    """Time a function in this process, on one thread."""

    def once() -> CpuCost:
        with threadpool_limits(1):
            start = time.process_time()
            work()
            return CpuCost(time.process_time() - start)

    return _median_cost(once, most_runs)


def time_process(*command: object, most_runs: int = MOST_RUNS) -> CpuCost:
    """Time a command from start-up to exit, and measure its peak memory."""

    def once() -> CpuCost:
        printed = _run([sys.executable, "-c", LAUNCHER, *command])
        seconds, megabytes = printed.splitlines()[-1].split()
        return CpuCost(float(seconds), float(megabytes))

    return _median_cost(once, most_runs)


def time_wall(*command: object, threads: int) -> CpuCost:
    """Time a command by the clock on the wall, with this many threads."""

    def once() -> CpuCost:
        start = time.perf_counter()
        _run(command, threads)
        return CpuCost(time.perf_counter() - start)

    return _median_cost(once)


def time_r(package: str, *arguments: object) -> CpuCost:
    """Run an R script that prints its own CPU seconds, which leave out start-up and reading."""
    return _median_cost(lambda: CpuCost(float(_run([find_rscript(package), *arguments]))))


def time_metacycle(table: Path, methods: str, output: Path) -> CpuCost:
    """Run and time R's MetaCycle on a table, and leave its results in `output`."""
    script = Path(__file__).with_name("metacycle.R")
    return time_r("MetaCycle", script, table, methods, output)


@cache
def find_rscript(package: str) -> str:
    """Find the first Rscript on the PATH that has the package.

    Two may be needed, since Debian has edgeR, and conda-forge has MetaCycle.
    """
    for folder in os.get_exec_path():
        if rscript := shutil.which("Rscript", path=folder):
            probe = [rscript, "-e", f"find.package('{package}')"]
            if subprocess.run(probe, capture_output=True, check=False).returncode == 0:
                return rscript
    sys.exit(f"No Rscript on the PATH has {package}. See docs/benchmarks.md#speed.")


def write_timings(measure: Callable[[Path], Iterator[Timing]]) -> None:
    """Run a benchmark's `measure` in a scratch folder, and write its table."""
    with TemporaryDirectory() as scratch:
        table = pd.DataFrame(
            {
                "what": what,
                "cpu_s": ours.seconds,
                "cpu_s_sd": ours.seconds_sd,
                "peak_mb": ours.megabytes,
                "against": against,
                "its_cpu_s": theirs.seconds,
                "its_cpu_s_sd": theirs.seconds_sd,
                "ratio": ours.seconds / theirs.seconds,
            }
            for what, ours, against, theirs in measure(Path(scratch))
        )
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else None
    write_table(table, path, digits=4)
    if path:
        with atomic_write(path.with_name("run.yaml")) as temporary:
            temporary.write_text(yaml.safe_dump(run_record(), sort_keys=False))


def _median_cost(once: Callable[[], CpuCost], most_runs: int = MOST_RUNS) -> CpuCost:
    """Repeat short work, and give the median time, its SD, and the highest peak of memory."""
    costs = [once()]
    while len(costs) < most_runs and sum(cost.seconds for cost in costs) < ENOUGH_SECONDS:
        costs.append(once())
    runs = pd.DataFrame(costs)
    return CpuCost(runs.seconds.median(), runs.megabytes.max(), runs.seconds.std())


def _run(command: Sequence[object], threads: int = 1) -> str:
    """Give what a command prints. If it fails, exit with its error."""
    process = subprocess.run(
        list(map(str, command)),
        env=os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads)),
        capture_output=True,
        text=True,
        check=False,
    )
    if process.returncode:
        sys.exit(process.stderr)
    return process.stdout
