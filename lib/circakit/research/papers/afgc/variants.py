"""How far LASSO AFGC's AUCs move when a choice that the paper leaves open is made otherwise."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from circakit.networks import direct
from circakit.networks.granger import Autoregression
from circakit.networks.group_lasso import group_lasso
from circakit.networks.rises import differenced, rise_windows
from circakit.networks.simulation import Simulation, Tissue
from circakit.research.papers.reasons import CHANGE_COLUMNS
from circakit.stats.arrays import Array

PENALTY_FACTORS = (4, 16)
# The paper gives only the model and the mean degree of these networks.
REWIRED_NETWORKS, REWIRED_RUNS = ("scale-free", "small-world"), 3


def _without_itself(tissue: Tissue) -> Tissue:
    """Exact in the 100-cell networks, where every driven cell has as many drivers as any other."""
    drivers = tissue.adjacency.sum(axis=0).max()
    return tissue._replace(coupling=tissue.coupling * (drivers + 1) / drivers)


REWIRINGS: dict[str, Callable[[Tissue], Tissue]] = {
    "every edge reversed": lambda tissue: tissue._replace(edges=tissue.edges[:, ::-1]),
    "every edge both ways": lambda tissue: tissue._replace(
        edges=np.argwhere(tissue.adjacency | tissue.adjacency.T)
    ),
    "a cell left out of the mean that drives it": _without_itself,
}


def variant_changes(
    name: str, recording: Simulation, hours_observed: Sequence[float], rng: np.random.Generator
) -> pd.DataFrame:
    """Each variant's change to each AUC of one network, in points, with its standard error."""
    usual = _aucs(recording, hours_observed)
    rows = [
        ("afgc_published_cases", f"{name}, {hours:g} h", "lasso-afgc", variant, c.mean(), c.sem())
        for variant, aucs in _varied(name, recording, hours_observed, rng)
        for hours, c in (aucs - usual).items()
    ]
    return pd.DataFrame(rows, columns=CHANGE_COLUMNS)


def _varied(
    name: str, recording: Simulation, hours_observed: Sequence[float], rng: np.random.Generator
) -> Iterator[tuple[str, pd.DataFrame]]:
    for factor in PENALTY_FACTORS:
        yield f"{factor} times the LASSO's penalty", _aucs(recording, hours_observed, factor)
    if name in REWIRED_NETWORKS:
        tissue = Tissue(recording.counts.shape[2], recording.edges)
        for variant, rewire in REWIRINGS.items():
            rewired = direct.run(rewire(tissue), recording.times, REWIRED_RUNS, rng, species=1)
            yield variant, _aucs(rewired, hours_observed)


def _aucs(
    recording: Simulation, hours_observed: Sequence[float], penalty: float = 1
) -> pd.DataFrame:
    """Runs by hours. The rises are the mean trace's, as in the paper, even out of synchrony."""
    interval, pairs = recording.interval_min, ~np.eye(recording.counts.shape[2], dtype=bool)
    truth, rows = recording.adjacency[pairs], []
    for traces in recording.mrna:
        changes = differenced(traces, rise_windows(traces, interval))
        lengths = {hours: changes[: round(hours * 60 / interval)] for hours in hours_observed}
        rows.append(
            {h: roc_auc_score(truth, _f(own, penalty)[pairs]) for h, own in lengths.items()}
        )
    return 100 * pd.DataFrame(rows)


def _f(changes: Array, penalty: float) -> Array:
    model = Autoregression.fit(changes)
    # The penalty is in proportion to the noise's SD.
    stricter = replace(model, noise_variance=penalty**2 * model.noise_variance)
    return model.f_statistics(group_lasso(stricter))
