"""The learned scorer and its baselines on slow recordings of networks left out of training."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, xlogy
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score, roc_auc_score

from circakit.networks.afgc import granger_tests
from circakit.networks.granger import Autoregression
from circakit.networks.learned.model import PairScorer, false_discovery_rates
from circakit.networks.recording import Tissue
from circakit.networks.rises import differenced_rises
from circakit.networks.topologies import named_tissue
from circakit.research.training.pair_examples import Camera, film
from circakit.stats.arrays import Array

FDR = 0.1


class Case(NamedTuple):
    camera: Camera = Camera()
    changes: Mapping[str, Any] = MappingProxyType({})  # To the tissue.
    hidden_share: float = 0
    inhibitory_share: float = 0


CASES = {
    "every 30 min": Case(),
    "every 60 min": Case(Camera(60)),
    "noise SD 2": Case(Camera(noise_sd=2)),
    "noise SD 5": Case(Camera(noise_sd=5)),
    "untrained coupling form": Case(changes={"form": "saturating"}),
    "uncoupled, one light cycle": Case(changes={"edges": np.empty((0, 2), int), "light": 0.15}),
    "protein reporter": Case(Camera(species=1)),
    "30% of cells unobserved": Case(hidden_share=0.3),
    "20% of links inhibitory": Case(inhibitory_share=0.2),
}


def _granger(series: Array) -> Array:
    """With one lag, which suits slow frames best and leaves room for many cells."""
    model = Autoregression.fit(series, lags=1)
    return model.f_statistics(model.coefficients)


def _afgc(traces: Array, interval_min: float) -> Array:
    changes = differenced_rises(traces, interval_min)
    if len(changes) > 6 * (traces.shape[1] + 2):
        return granger_tests(changes, "afgc")[0]
    return (
        _granger(changes)
        if len(changes) > traces.shape[1] + 4
        else np.zeros((traces.shape[1],) * 2)
    )


def _mutual_information(traces: Array) -> Array:
    """From a table of quantile bins, with about five frames to a cell of it.

    One product gives every pair, where scikit-learn's mutual_info_score takes one at a time.
    """
    bins = int(np.sqrt(len(traces) / 5))
    member = np.eye(bins)[((rankdata(traces, axis=0) - 1) * bins / len(traces)).astype(int)]
    flat = member.reshape(len(traces), -1)
    joint = (flat.T @ flat / len(traces)).reshape(traces.shape[1], bins, traces.shape[1], bins)
    return xlogy(joint, joint * bins**2).sum(axis=(1, 3))


BASELINES: dict[str, Callable[[Array, float], Array]] = {
    "afgc": _afgc,
    "granger": lambda traces, _: _granger(traces),
    "correlation": lambda traces, _: np.corrcoef(traces.T),
    "mutual_information": lambda traces, _: _mutual_information(traces),
}


def slow_table(name: str, scorer: PairScorer, runs: int, rng: np.random.Generator) -> pd.DataFrame:
    """Each case and method on one named network, as means and standard deviations over runs."""
    rows = []
    for label, case in CASES.items():
        for _ in range(runs):
            tissue = named_tissue(name, int(rng.integers(2**31)))._replace(**case.changes)
            traces, truth = _observe(tissue, case, rng)
            for method, score in ({"learned": scorer.log_odds} | BASELINES).items():
                measures = _measures(
                    score(traces, case.camera.interval_min), truth, method == "learned"
                )
                rows.append({"network": name, "case": label, "method": method} | measures)
    groups = pd.DataFrame(rows).groupby(["network", "case", "method"], sort=False)
    return groups.mean().join(groups.std().add_suffix("_sd")).reset_index()


def _observe(tissue: Tissue, case: Case, rng: np.random.Generator) -> tuple[Array, Array]:
    if case.inhibitory_share:
        tissue = tissue._replace(inhibitory=rng.random(len(tissue.edges)) < case.inhibitory_share)
    seen = np.sort(rng.permutation(tissue.cells)[round(case.hidden_share * tissue.cells) :])
    return film(tissue, case.camera, rng)[:, seen], tissue.adjacency[np.ix_(seen, seen)]


def _measures(scores: Array, truth: Array, calls: bool) -> dict[str, float]:
    pairs, one_way, row = ~np.eye(len(truth), dtype=bool), truth & ~truth.T, {}
    if 0 < truth.sum() < pairs.sum():
        row["auc"] = roc_auc_score(truth[pairs], scores[pairs])
        row["average_precision"] = average_precision_score(truth[pairs], scores[pairs])
    if one_way.any():
        lead = np.where(np.isclose(scores, scores.T), 0, scores - scores.T)
        row["pointed_rightly"] = (np.sign(lead[one_way]).mean() + 1) / 2
    if calls:
        called = false_discovery_rates(expit(scores[pairs])) <= FDR
        row["pairs_called"] = called.mean()
        row["called_false"] = (~truth[pairs])[called].mean() if called.any() else 0
    return row
