"""AFGC's AUC as one thing at a time is changed (the paper's Figures 7 and 15 to 17)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from circakit.networks import direct
from circakit.networks.afgc import ESTIMATORS, granger_tests, granger_tests_by_group, usable_groups
from circakit.networks.rises import difference_windows, differenced_rises, rise_windows
from circakit.networks.simulation import Tissue, frame_times, hours_for_rises
from circakit.networks.topologies import named_tissue
from circakit.stats.arrays import Array

HOURS_OBSERVED = (3, 5, 10, 15, 20, 30, 40, 60)
INTERVALS_MIN = (1, 2, 4, 8)
# As shares of the largest standard deviation among the cells' differenced rises.
NOISE_SHARES = (0, 0.25, 0.5, 1, 2, 4)
COUPLINGS = (1, 3, 10, 30, 100, 300)
PHASE_GAPS_H = (0, 3, 6, 9, 12)
# The sweeps of the dual chain all test this many frames, which are 15 h at one a minute.
FRAMES_TESTED = 900


class SweepPoint(NamedTuple):
    """One method's AUC in one run, where the quantity named by `sweep` has the value `x`."""

    sweep: str
    network: str
    x: float
    method: str
    auc: float


def sweep_table(runs: int, rng: np.random.Generator) -> pd.DataFrame:
    """Run every sweep `runs` times, and give each point's mean AUC, its SD and standard error."""
    points: list[SweepPoint] = []
    for _ in range(runs):
        points += _sweep_hours_observed(rng)
        points += _sweep_dual_chain(rng)
        points += _sweep_phase_gap(rng)
    cases = pd.DataFrame(points).groupby(["sweep", "network", "method", "x"], sort=False).auc
    return cases.agg(auc="mean", auc_sd="std", auc_se="sem").reset_index()


def _sweep_hours_observed(rng: np.random.Generator) -> Iterator[SweepPoint]:
    """Vary the hours of rises that are tested (Figure 7)."""
    for network in ("dual-chain", "scn20"):
        tissue = named_tissue(network, int(rng.integers(2**31)))
        mrna = _simulate_counts(tissue, max(HOURS_OBSERVED), rng)[..., 0]
        changes = differenced_rises(mrna, 1)
        for hours in HOURS_OBSERVED:
            for method, auc in _auc_by_method(tissue, changes[: 60 * hours]).items():
                yield SweepPoint("hours_observed", network, hours, method, auc)


def _sweep_dual_chain(rng: np.random.Generator) -> Iterator[SweepPoint]:
    """Vary the interval between frames, the noise, the molecule recorded, and the coupling.

    These are Figure 15, Figure 16, the paper's note on proxies, and Figure 17.
    """
    tissue = named_tissue("dual-chain", 0)

    def score(sweep: str, x: float, traces: Array, interval_min: float = 1) -> Iterator[SweepPoint]:
        changes = difference_windows(traces, rise_windows(traces, interval_min))
        for method, auc in _auc_by_method(tissue, changes[:FRAMES_TESTED]).items():
            yield SweepPoint(sweep, "dual-chain", x, method, auc)

    counts = _simulate_counts(tissue, FRAMES_TESTED * max(INTERVALS_MIN) / 60, rng)
    for interval_min in INTERVALS_MIN:
        yield from score("interval_min", interval_min, counts[::interval_min, :, 0], interval_min)

    counts = counts[: round(60 * hours_for_rises(FRAMES_TESTED / 60))]
    mrna = counts[..., 0]
    largest_sd = differenced_rises(mrna, 1).std(axis=0).max()
    for share in NOISE_SHARES:
        yield from score("noise", share, mrna + rng.normal(0, share * largest_sd, mrna.shape))

    for species in range(counts.shape[2]):
        yield from score("species", species, counts[..., species])

    for coupling in COUPLINGS:
        counts = _simulate_counts(tissue._replace(coupling=coupling), hours_of_rises=20, rng=rng)
        yield from score("coupling", coupling, counts[..., 0])


def _sweep_phase_gap(rng: np.random.Generator) -> Iterator[SweepPoint]:
    """Vary the lag between two unlinked dual chains (the paper's note on phase differences).

    The rises are picked in two ways: by groups of cells that rise together, and from the mean of
    all the traces.
    """
    chain = named_tissue("dual-chain", 0)
    tissue = Tissue(2 * chain.cells, np.vstack([chain.edges, chain.edges + chain.cells]))
    hours = 96
    times = frame_times(hours + max(PHASE_GAPS_H), 1)
    first, second = direct.run(chain, times, runs=2, rng=rng).mrna
    for gap in PHASE_GAPS_H:
        traces = np.hstack([first[: 60 * hours], second[60 * gap : 60 * (gap + hours)]])
        by_group = granger_tests_by_group(usable_groups(traces, 1), tissue.cells, "afgc")[0]
        changes = difference_windows(traces, rise_windows(traces, 1))
        by_mean = granger_tests(changes, "afgc")[0] if len(changes) else np.zeros_like(by_group)
        for method, scores in (("overlaps or groups", by_group), ("mean trace", by_mean)):
            yield SweepPoint("phase_gap_h", "two dual chains", gap, method, _auc(tissue, scores))


def _simulate_counts(tissue: Tissue, hours_of_rises: float, rng: np.random.Generator) -> Array:
    """Simulate one run with a frame each minute, as counts of shape (frames, cells, species)."""
    times = frame_times(hours_for_rises(hours_of_rises), 1)
    return direct.run(tissue, times, runs=1, rng=rng).counts[0].astype(float)


def _auc_by_method(tissue: Tissue, changes: Array) -> dict[str, float]:
    return {method: _auc(tissue, granger_tests(changes, method)[0]) for method in ESTIMATORS}


def _auc(tissue: Tissue, scores: Array) -> float:
    """Measure how well `scores` (sources, targets) rank the edges. An untested pair scores 0."""
    pairs = ~np.eye(tissue.cells, dtype=bool)
    return float(roc_auc_score(tissue.adjacency[pairs], np.nan_to_num(scores[pairs])))
