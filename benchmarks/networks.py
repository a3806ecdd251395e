"""How fast are `simulate` and `network`?

The numba engine is set against GillesPy2's C++ solver, our F tests against statsmodels', and each
whole command against itself at a smaller size.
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
from circakit.research.training.camera import Camera, simulate_recording
from circakit.stats.arrays import Array
from harness import CIRCAKIT, CpuCost, Timing, time_call, time_process, write_timings

ENGINE_HOURS = {"dual-chain": 300, "small-world": 12}
SCN_HOURS = 4
CELLS = 200

rng = np.random.default_rng(0)


def time_gillespy(tissue: Tissue, times: Array) -> CpuCost:
    """Time one run of GillesPy2's solver. It is a child process, and only that is counted."""
    solver = gillespy.compile_solver(tissue, times)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    solver.run(seed=1)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return CpuCost(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def statsmodels_tests(changes: Array) -> None:
    """Test every ordered pair of cells for Granger causality, at 5 lags, with statsmodels."""
    fitted = VAR(changes).fit(5)
    for source, target in permutations(range(changes.shape[1]), 2):
        fitted.test_causality(target, source)


def against_libraries() -> Iterator[Timing]:
    """Time our engine and our F tests beside the libraries'. Compilation is not counted."""
    # The first run makes numba compile.
    direct.run(named_tissue("chain3", 0), frame_times(1, 1), 1, rng)
    for name, hours in ENGINE_HOURS.items():
        tissue = named_tissue(name, 0)
        times = frame_times(hours, 1)
        ours = time_call(partial(direct.run, tissue, times, 1, rng))
        what = f"Simulating {tissue.cells} cells for {hours} h"
        yield Timing(what, ours, "GillesPy2's C++ solver", time_gillespy(tissue, times))
    changes = rng.standard_normal((66 * 60, 20))
    ours = time_call(partial(granger_tests, changes, "afgc"))
    theirs = time_call(partial(statsmodels_tests, changes))
    yield Timing("AFGC's F tests of 20 cells", ours, "statsmodels", theirs)


def measure(folder: Path) -> Iterator[Timing]:
    """Time the inner loops, and then the two commands."""
    yield from against_libraries()
    output = folder / "out.tsv"
    scn = named_tissue("whole-scn", 0)

    def time_simulate(network: str, hours: int) -> CpuCost:
        return time_process(*CIRCAKIT, "simulate", network, "--hours", hours, "-o", output)

    def time_network(traces: Array) -> CpuCost:
        path = folder / "traces.csv"
        np.savetxt(path, traces, delimiter=",")
        return time_process(*CIRCAKIT, "network", path, "--interval", 30, "-o", output)

    large = time_simulate("whole-scn", SCN_HOURS)
    small = time_simulate("small-world", SCN_HOURS * scn.cells // 100)
    what = f"`circakit simulate`, {scn.cells:,} cells for {SCN_HOURS} h"
    yield Timing(what, large, "100 cells, as many cell-hours", small)

    part_of_scn = Tissue(CELLS, scn.edges[scn.edges.max(axis=1) < CELLS])
    traces = simulate_recording(part_of_scn, Camera(), rng)
    large = time_network(traces)
    small = time_network(traces[:, : CELLS // 4])
    what = f"`circakit network`, {CELLS} cells for {Camera().days:g} days"
    yield Timing(what, large, f"{CELLS // 4} cells", small)


write_timings(measure)
