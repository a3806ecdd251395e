"""What the benchmarks share: made-up tables, R, CPU time on one core, and their table.

Each benchmark prints its table, or writes it to the file named, with a run.yaml beside it.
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

from circakit.files import replacing
from circakit.stats.arrays import Array
from circakit.tables.write import write_table
from circakit.workflow.record import run_record

CIRCAKIT = [sys.executable, "-m", "circakit"]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
MOST_RUNS, ENOUGH_SECONDS = 3, 6
# A child's peak memory starts at its parent's, so a small process stands between us and the work.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"\\n{used.ru_utime + used.ru_stime} {used.ru_maxrss / 1024}")
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float = np.nan
    seconds_sd: float = np.nan


class Pair(NamedTuple):
    """A piece of our work, and what it is set against in the same run."""

    what: str
    ours: Cost
    against: str
    theirs: Cost


def made_up_table(rows: int, times: Array, missing: float = 0, digits: int = 4) -> pd.DataFrame:
    """A third of the rows are cosines, of amplitudes up to three times the noise."""
    rng = np.random.default_rng(0)
    amplitude = rng.uniform(0, 3, (rows, 1)) * (rng.random((rows, 1)) < 1 / 3)
    cycles = times / rng.uniform(20, 28, (rows, 1)) + rng.random((rows, 1))
    values = 10 + amplitude * np.cos(2 * np.pi * cycles) + rng.standard_normal(cycles.shape)
    values[rng.random(values.shape) < missing] = np.nan
    ids = pd.Index([f"g{row}" for row in range(rows)], name="id")
    return pd.DataFrame(values.round(digits), ids, [f"{hour:g}" for hour in times])


def of_call(work: Callable[[], object], most_runs: int = MOST_RUNS) -> Cost:
    def once() -> Cost:
        with threadpool_limits(1):
            start = time.process_time()
            work()
            return Cost(time.process_time() - start)

    return _median(once, most_runs)


def of_process(*command: object, most_runs: int = MOST_RUNS) -> Cost:
    """From start-up to exit."""

    def once() -> Cost:
        printed = _run([sys.executable, "-c", LAUNCHER, *command])
        return Cost(*map(float, printed.splitlines()[-1].split()))

    return _median(once, most_runs)


def of_r(package: str, *arguments: object) -> Cost:
    """The CPU seconds that the R script prints, which leave out start-up and reading."""
    return _median(lambda: Cost(float(_run([rscript(package), *arguments]))))


def metacycle(table: Path, methods: str, output: Path) -> Cost:
    script = Path(__file__).with_name("metacycle.R")
    return of_r("MetaCycle", script, table, methods, output)


@cache
def rscript(package: str) -> str:
    """The first on the PATH that has the package. Debian has edgeR, and conda-forge MetaCycle."""
    for folder in os.get_exec_path():
        if found := shutil.which("Rscript", path=folder):
            probe = [found, "-e", f"find.package('{package}')"]
            if not subprocess.run(probe, capture_output=True, check=False).returncode:
                return found
    sys.exit(f"No Rscript on the PATH has {package}. See docs/benchmarks.md#speed.")


def report(measure: Callable[[Path], Iterator[Pair]]) -> None:
    """`measure` is given a scratch folder."""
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
    path = Path(sys.argv[1]) if sys.argv[1:] else None
    write_table(table, path, digits=4)
    if path:
        with replacing(path.with_name("run.yaml")) as partial:
            partial.write_text(yaml.safe_dump(run_record(), sort_keys=False))


def _median(once: Callable[[], Cost], most_runs: int = MOST_RUNS) -> Cost:
    """Short work is repeated."""
    costs = [once()]
    while len(costs) < most_runs and sum(cost.seconds for cost in costs) < ENOUGH_SECONDS:
        costs.append(once())
    runs = pd.DataFrame(costs)
    return Cost(runs.seconds.median(), runs.megabytes.max(), runs.seconds.std())


def _run(command: Sequence[object]) -> str:
    done = subprocess.run(
        list(map(str, command)),
        env=os.environ | ONE_THREAD,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout
