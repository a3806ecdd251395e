"""The numba engine against GillesPy2's C++ solver, and our F-tests against statsmodels'."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from statsmodels.tsa.api import VAR
from threadpoolctl import threadpool_limits

from circakit.networks import direct, gillespy
from circakit.networks.afgc import granger_tests
from circakit.networks.recording import Tissue, frame_times
from circakit.networks.topologies import named_tissue
from circakit.research.training.camera import Camera, film
from circakit.stats.arrays import Array
from circakit.tables.write import write_table
from harness import timed

rng = np.random.default_rng(0)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def statsmodels_tests(changes: Array) -> None:
    fitted = VAR(changes).fit(5)
    for source, target in permutations(range(changes.shape[1]), 2):
        fitted.test_causality(target, source)


def measure(folder: Path) -> Iterator[tuple[str, float, float, float]]:
    """Neither engine's compilation is counted, except in the whole commands."""
    direct.run(named_tissue("chain3", 0), frame_times(1, 1), 1, rng)
    for name, hours in (("dual-chain", 1000), ("small-world", 48)):
        tissue, times = named_tissue(name, 0), frame_times(hours, 1)
        theirs = seconds(partial(gillespy.compiled(tissue, times).run, seed=1))
        yield (
            f"{tissue.cells} cells, against GillesPy2",
            seconds(partial(direct.run, tissue, times, 1, rng)),
            theirs,
            np.nan,
        )

    changes = rng.standard_normal((66 * 60, 20))
    ours = np.median([seconds(partial(granger_tests, changes, "afgc")) for _ in range(5)])
    yield (
        "F-tests of 20 cells, against statsmodels",
        ours,
        seconds(partial(statsmodels_tests, changes)),
        np.nan,
    )

    command = [sys.executable, "-m", "circakit"]
    cost = timed([*command, "simulate", "whole-scn", "--hours", 24, "-o", folder / "scn.tsv"])
    yield "circakit simulate: 20,000 cells for 24 h", cost.seconds, np.nan, cost.megabytes
    edges = named_tissue("whole-scn", 0).edges
    traces = film(Tissue(500, edges[edges.max(axis=1) < 500]), Camera(), rng)
    np.savetxt(folder / "traces.csv", traces, delimiter=",")
    cost = timed(
        [*command, "network", folder / "traces.csv", "--interval", 30, "-o", folder / "pairs.tsv"]
    )
    yield "circakit network: 500 cells for 14 days", cost.seconds, np.nan, cost.megabytes


with TemporaryDirectory() as scratch, threadpool_limits(1):
    table = pd.DataFrame(
        measure(Path(scratch)), columns=["what", "seconds", "their_seconds", "peak_mb"]
    )
write_table(table.assign(times_faster=table.their_seconds / table.seconds), digits=4)
