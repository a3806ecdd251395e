"""How far LASSO AFGC's AUCs move when a choice that the paper leaves open is made otherwise."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from circakit.networks import direct
from circakit.networks.granger import Autoregression
from circakit.networks.group_lasso import group_lasso
from circakit.networks.rises import difference_windows, rise_windows
from circakit.networks.simulation import Simulation, Tissue
from circakit.research.papers.reasons import CHANGE_COLUMNS
from circakit.stats.arrays import Array

PENALTY_FACTORS = (4, 16)
# The paper gives only the model and the mean degree of these networks.
REWIRED_NETWORKS = ("scale-free", "small-world")
REWIRED_RUNS = 3


def _reverse_edges(tissue: Tissue) -> Tissue:
    return tissue._replace(edges=tissue.edges[:, ::-1])


def _make_edges_mutual(tissue: Tissue) -> Tissue:
    return tissue._replace(edges=np.argwhere(tissue.adjacency | tissue.adjacency.T))


def _leave_cell_out_of_mean(tissue: Tissue) -> Tissue:
    """Raise the coupling, as if a cell followed the mean of its drivers without itself.

    This is exact in the 100-cell networks, where all driven cells have equally many drivers.
    """
    drivers = tissue.adjacency.sum(axis=0).max()
    return tissue._replace(coupling=tissue.coupling * (drivers + 1) / drivers)


REWIRINGS: dict[str, Callable[[Tissue], Tissue]] = {
    "every edge reversed": _reverse_edges,
    "every edge both ways": _make_edges_mutual,
    "a cell left out of the mean that drives it": _leave_cell_out_of_mean,
}


def variant_changes(
    name: str, simulation: Simulation, hours_observed: Sequence[float], rng: np.random.Generator
) -> pd.DataFrame:
    """Measure each variant's change to each AUC of one network, with its standard error.

    The changes are in percentage points, and the columns are `CHANGE_COLUMNS`.
    """
    variants = {
        f"{factor} times the LASSO's penalty": _lasso_aucs(simulation, hours_observed, factor)
        for factor in PENALTY_FACTORS
    }
    if name in REWIRED_NETWORKS:
        tissue = Tissue(simulation.counts.shape[2], simulation.edges)
        for variant, rewire in REWIRINGS.items():
            rewired = direct.run(rewire(tissue), simulation.times, REWIRED_RUNS, rng, species=1)
            variants[variant] = _lasso_aucs(rewired, hours_observed)

    default = _lasso_aucs(simulation, hours_observed)
    rows = []
    for variant, aucs in variants.items():
        for hours, change in (aucs - default).items():
            number = ("afgc_published_cases", f"{name}, {hours:g} h", "lasso-afgc")
            rows.append((*number, variant, change.mean(), change.sem()))
    return pd.DataFrame(rows, columns=CHANGE_COLUMNS)


def _lasso_aucs(
    simulation: Simulation, hours_observed: Sequence[float], penalty_factor: float = 1
) -> pd.DataFrame:
    """Tabulate LASSO AFGC's AUC in per cent, with a row for each run and a column for each length.

    The rises are those of the mean trace, as in the paper, even if the cells are out of synchrony.
    """
    interval_min = simulation.interval_min
    pairs = ~np.eye(simulation.counts.shape[2], dtype=bool)
    is_edge = simulation.adjacency[pairs]
    runs = []
    for traces in simulation.mrna:
        changes = difference_windows(traces, rise_windows(traces, interval_min))
        aucs = {}
        for hours in hours_observed:
            frames = round(hours * 60 / interval_min)
            scores = _lasso_f_statistics(changes[:frames], penalty_factor)
            aucs[hours] = roc_auc_score(is_edge, scores[pairs])
        runs.append(aucs)
    return 100 * pd.DataFrame(runs)


def _lasso_f_statistics(changes: Array, penalty_factor: float) -> Array:
    """Compute F statistics (sources, targets), with a multiple of the group LASSO's penalty."""
    model = Autoregression.fit(changes)
    # The penalty is in proportion to the noise's SD.
    stricter = replace(model, noise_variance=penalty_factor**2 * model.noise_variance)
    return model.f_statistics(group_lasso(stricter))
