"""The numba engine against GillesPy2's C++ solver, our F tests against statsmodels', and the two
commands at two sizes.
"""

import resource
from collections.abc import Iterator
from functools import partial
from itertools import permutations
from pathlib import Path

import numpy as np
from statsmodels.tsa.api import VAR

from circakit.networks import direct, gillespy
from circakit.networks.afgc import granger_tests
from circakit.networks.simulation import Tissue, frame_times
from circakit.networks.topologies import named_tissue
from circakit.research.training.camera import Camera, film
from circakit.stats.arrays import Array
from harness import CIRCAKIT, Cost, Pair, of_call, of_process, report

ENGINE_HOURS = {"dual-chain": 300, "small-world": 12}
SCN_HOURS, CELLS = 4, 200

rng = np.random.default_rng(0)


def of_gillespy(tissue: Tissue, times: Array) -> Cost:
    """Its solver is another process, which is all that is counted."""
    solver = gillespy.compiled(tissue, times)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    solver.run(seed=1)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def statsmodels_tests(changes: Array) -> None:
    fitted = VAR(changes).fit(5)
    for source, target in permutations(range(changes.shape[1]), 2):
        fitted.test_causality(target, source)


def kernels() -> Iterator[Pair]:
    """Neither engine's compilation is counted."""
    direct.run(named_tissue("chain3", 0), frame_times(1, 1), 1, rng)
    for name, hours in ENGINE_HOURS.items():
        tissue, times = named_tissue(name, 0), frame_times(hours, 1)
        ours = of_call(partial(direct.run, tissue, times, 1, rng))
        what = f"Simulating {tissue.cells} cells for {hours} h"
        yield Pair(what, ours, "GillesPy2's C++ solver", of_gillespy(tissue, times))
    changes = rng.standard_normal((66 * 60, 20))
    ours = of_call(partial(granger_tests, changes, "afgc"))
    theirs = of_call(partial(statsmodels_tests, changes))
    yield Pair("AFGC's F tests of 20 cells", ours, "statsmodels", theirs)


def measure(folder: Path) -> Iterator[Pair]:
    yield from kernels()
    output, scn = ["-o", folder / "out.tsv"], named_tissue("whole-scn", 0)
    large, small = (
        of_process(*CIRCAKIT, "simulate", name, "--hours", hours, *output)
        for name, hours in (("whole-scn", SCN_HOURS), ("small-world", SCN_HOURS * scn.cells // 100))
    )
    what = f"`circakit simulate`, {scn.cells:,} cells for {SCN_HOURS} h"
    yield Pair(what, large, "100 cells, as many cell-hours", small)
    traces = film(Tissue(CELLS, scn.edges[scn.edges.max(axis=1) < CELLS]), Camera(), rng)
    costs = []
    for cells in (CELLS, CELLS // 4):
        np.savetxt(path := folder / "traces.csv", traces[:, :cells], delimiter=",")
        costs.append(of_process(*CIRCAKIT, "network", path, "--interval", 30, *output))
    what = f"`circakit network`, {CELLS} cells for {Camera().days:g} days"
    yield Pair(what, costs[0], f"{CELLS // 4} cells", costs[1])


report(measure)
