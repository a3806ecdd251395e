"""AFGC's AUC as one thing at a time is changed (Figures 7 and 15 to 17, and two of its notes)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from circakit.networks import direct
from circakit.networks.afgc import ESTIMATORS, granger_tests, tests_by_group, usable_groups
from circakit.networks.rises import differenced, differenced_rises, rise_windows
from circakit.networks.simulation import Tissue, frame_times, hours_for_rises
from circakit.networks.topologies import named_tissue
from circakit.stats.arrays import Array

HOURS_OBSERVED = (3, 5, 10, 15, 20, 30, 40, 60)
INTERVALS_MIN = (1, 2, 4, 8)
# As shares of the largest standard deviation among the cells' differenced rises.
NOISE_SHARES = (0, 0.25, 0.5, 1, 2, 4)
COUPLINGS = (1, 3, 10, 30, 100, 300)
PHASE_GAPS_H = (0, 3, 6, 9, 12)
USUAL_FRAMES = 900

Row = tuple[str, str, float, str, float]


def sweep_table(runs: int, rng: np.random.Generator) -> pd.DataFrame:
    rows = [
        row for _ in range(runs) for part in (_lengths, _recordings, _phases) for row in part(rng)
    ]
    table = pd.DataFrame(rows, columns=["sweep", "network", "x", "method", "auc"])
    cases = table.groupby(["sweep", "network", "method", "x"], sort=False).auc
    return cases.agg(auc="mean", auc_sd="std", auc_se="sem").reset_index()


def _counts(tissue: Tissue, hours_of_rises: float, rng: np.random.Generator) -> Array:
    return (
        direct.run(tissue, frame_times(hours_for_rises(hours_of_rises), 1), 1, rng)
        .counts[0]
        .astype(float)
    )


def _auc(tissue: Tissue, scores: Array) -> float:
    pairs = ~np.eye(tissue.cells, dtype=bool)
    return float(roc_auc_score(tissue.adjacency[pairs], np.nan_to_num(scores[pairs])))


def _both(sweep: str, name: str, x: float, tissue: Tissue, changes: Array) -> Iterator[Row]:
    for method in ESTIMATORS:
        yield sweep, name, x, method, _auc(tissue, granger_tests(changes, method)[0])


def _lengths(rng: np.random.Generator) -> Iterator[Row]:
    for name in ("dual-chain", "scn20"):
        tissue = named_tissue(name, int(rng.integers(2**31)))
        changes = differenced_rises(_counts(tissue, max(HOURS_OBSERVED), rng)[..., 0], 1)
        for hours in HOURS_OBSERVED:
            yield from _both("hours_observed", name, hours, tissue, changes[: 60 * hours])


def _recordings(rng: np.random.Generator) -> Iterator[Row]:
    """Always 900 frames of the dual chain."""
    name, tissue = "dual-chain", named_tissue("dual-chain", 0)

    def row(sweep: str, x: float, traces: Array, interval: float = 1) -> Iterator[Row]:
        changes = differenced(traces, rise_windows(traces, interval))
        return _both(sweep, name, x, tissue, changes[:USUAL_FRAMES])

    counts = _counts(tissue, USUAL_FRAMES * max(INTERVALS_MIN) / 60, rng)
    for interval in INTERVALS_MIN:
        yield from row("interval_min", interval, counts[::interval, :, 0], interval)
    counts = counts[: round(60 * hours_for_rises(USUAL_FRAMES / 60))]
    size = differenced_rises(counts[..., 0], 1).std(axis=0).max()
    for share in NOISE_SHARES:
        yield from row(
            "noise", share, counts[..., 0] + rng.normal(0, share * size, counts.shape[:2])
        )
    for species in range(counts.shape[2]):
        yield from row("species", species, counts[..., species])
    for coupling in COUPLINGS:
        yield from row(
            "coupling", coupling, _counts(tissue._replace(coupling=coupling), 20, rng)[..., 0]
        )


def _phases(rng: np.random.Generator) -> Iterator[Row]:
    """Two unlinked dual chains, one started later than the other, over four days."""
    one = named_tissue("dual-chain", 0)
    tissue = Tissue(2 * one.cells, np.vstack([one.edges, one.edges + one.cells]))
    first, second = direct.run(one, frame_times(96 + max(PHASE_GAPS_H), 1), 2, rng).mrna
    for gap in PHASE_GAPS_H:
        traces = np.hstack([first[: 96 * 60], second[60 * gap :][: 96 * 60]])
        handled = tests_by_group(usable_groups(traces, 1), tissue.cells, "afgc")[0]
        yield "phase_gap_h", "two dual chains", gap, "overlaps or groups", _auc(tissue, handled)
        changes = differenced(traces, rise_windows(traces, 1))
        naive = granger_tests(changes, "afgc")[0] if len(changes) else np.zeros_like(handled)
        yield "phase_gap_h", "two dual chains", gap, "mean trace", _auc(tissue, naive)
