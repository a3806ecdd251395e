"""The learned scorer and its baselines on recordings of networks left out of training."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from circakit.networks import afgc, direct
from circakit.networks.learned.model import PairScorer, false_discovery_rates
from circakit.networks.reporter import LONGEST_STEP_MIN, Luciferase
from circakit.networks.rises import differenced_rises
from circakit.networks.simulation import Simulation, Tissue, frame_times
from circakit.networks.topologies import named_tissue
from circakit.research.benchmarks.networks import baselines
from circakit.research.training.camera import SETTLING_H, Camera, view
from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values

FDR = 0.1
HOURS = SETTLING_H + 24 * Camera().days
INHIBITORY_SHARE, LIGHT = 0.2, 0.15
KEYS = ["network", "case", "method"]

Row = dict[str, Any]


class Case(NamedTuple):
    camera: Camera = Camera()
    tissue: str = "as named"  # Cases of one tissue are views of one simulation.
    hidden_share: float = 0


CASES = {
    "every 30 min": Case(),
    "every 60 min": Case(Camera(60)),
    "5 days, every 5 min, no noise": Case(Camera(5, 5, 0, start_h=0)),
    "5 days, every 1 min, no noise": Case(Camera(1, 5, 0, start_h=0)),
    "noise SD 2": Case(Camera(noise_sd=2)),
    "noise SD 5": Case(Camera(noise_sd=5)),
    "luciferase, half-life 0.5 h": Case(Camera(luciferase=Luciferase(0.5))),
    "luciferase, half-life 1 h": Case(Camera(luciferase=Luciferase(1))),
    "luciferase, half-life 2 h": Case(Camera(luciferase=Luciferase(2))),
    "luciferase, half-life 2 h, bright": Case(Camera(luciferase=Luciferase(2, 1e4, photons=1e4))),
    "luciferase, bleaching": Case(Camera(luciferase=Luciferase(), bleaching_h=120)),
    "untrained coupling form": Case(tissue="saturating"),
    "uncoupled, one light cycle": Case(tissue="uncoupled, lit"),
    "uncoupled, bleaching": Case(Camera(30, 7, 0, start_h=0, bleaching_h=72), "uncoupled"),
    "the clock's own protein": Case(Camera(species=1)),
    "30% of cells unobserved": Case(hidden_share=0.3),
    "20% of links inhibitory": Case(tissue="inhibitory"),
}


def slow_table(name: str, scorer: PairScorer, runs: int, rng: np.random.Generator) -> pd.DataFrame:
    """Each case and method on one named network, as means and standard deviations over runs."""
    rows = []
    for _ in range(runs):
        recordings = _recordings(named_tissue(name, int(rng.integers(2**31))), rng)
        for label, case in CASES.items():
            traces, truth = _observe(recordings[case.tissue], case, rng)
            measured = method_rows(traces, case.camera.interval_min, truth, scorer)
            rows += [{"network": name, "case": label} | row for row in measured]
    return summarised(pd.DataFrame(rows))


def summarised(runs: pd.DataFrame) -> pd.DataFrame:
    """Correlation gets whichever setting proves best in each case, which flatters it.

    A method that could not run every time gets no values, since those left would be a selection.
    """
    failed = runs.dropna(subset="failure").groupby(KEYS).failure.first()
    groups = runs.drop(columns="failure").groupby([*KEYS, "setting"], sort=False)
    table = groups.mean().join(groups.std().add_suffix("_sd")).reset_index("setting")
    rank = table.auc.fillna(0).groupby(KEYS).rank(method="first", ascending=False)
    table = table[rank.to_numpy() == 1]
    note = table.pop("setting").where(table.auc.notna(), "")
    table.loc[failed.index] = np.nan
    return table.assign(note=failed.reindex(table.index).fillna(note)).reset_index()


def method_rows(
    traces: Array, interval_min: float, truth: Array, scorer: PairScorer
) -> Iterator[Row]:
    pairs = ~np.eye(len(truth), dtype=bool)

    def row(method: str, setting: str = "", failure: str | None = None) -> Row:
        return {"method": method, "setting": setting, "failure": failure}

    odds = scorer.log_odds(traces, interval_min)
    rates = false_discovery_rates(expit(odds[pairs]))
    yield row("learned") | _ranking(odds, truth) | _calls(rates, truth[pairs])

    changes, needed = differenced_rises(traces, interval_min), afgc.frames_needed(len(truth))
    if len(changes) < needed:
        yield row("afgc", failure=f"cannot run: under {needed} frames in which all the cells rise")
    else:
        statistics, p_values = afgc.granger_tests(changes, "afgc")
        calls = _calls(q_values(p_values[pairs]), truth[pairs])
        yield row("afgc") | _ranking(statistics, truth) | calls

    yield row("granger") | _ranking(baselines.granger(traces), truth)
    for setting, scores in baselines.correlations(traces, interval_min).items():
        yield row("correlation", setting) | _ranking(scores, truth)
    yield row("mutual_information") | _ranking(baselines.mutual_information(traces), truth)


def _recordings(tissue: Tissue, rng: np.random.Generator) -> dict[str, Simulation]:
    alone = tissue._replace(edges=tissue.edges[:0])
    others = {
        "saturating": tissue._replace(form="saturating"),
        "inhibitory": tissue._replace(inhibitory=rng.random(len(tissue.edges)) < INHIBITORY_SHARE),
        "uncoupled": alone,
        "uncoupled, lit": alone._replace(light=LIGHT),
    }
    times = frame_times(HOURS, LONGEST_STEP_MIN)
    return {"as named": direct.run(tissue, frame_times(HOURS, 1), 1, rng, 2)} | {
        name: direct.run(each, times, 1, rng, 1) for name, each in others.items()
    }


def _observe(recording: Simulation, case: Case, rng: np.random.Generator) -> tuple[Array, Array]:
    truth = recording.adjacency
    seen = np.sort(rng.permutation(len(truth))[round(case.hidden_share * len(truth)) :])
    return view(recording, case.camera, rng)[:, seen], truth[np.ix_(seen, seen)]


def areas(scores: Array, truth: Array) -> tuple[float, float]:
    """The AUC and the average precision. scikit-learn's checks would outlast the simulations."""
    edges, others = np.sort(scores[truth]), np.sort(scores[~truth])
    below, up_to = np.searchsorted(others, edges), np.searchsorted(others, edges, side="right")
    found = len(edges) - np.searchsorted(edges, edges)
    return (below + up_to).mean() / 2 / len(others), (found / (found + len(others) - below)).mean()


def _ranking(scores: Array, truth: Array) -> Row:
    pairs, one_way, row = ~np.eye(len(truth), dtype=bool), truth & ~truth.T, {}
    if 0 < truth.sum() < pairs.sum():
        row["auc"], row["average_precision"] = areas(scores[pairs], truth[pairs])
    if one_way.any():
        lead = np.where(np.isclose(scores, scores.T), 0, scores - scores.T)
        row["pointed_rightly"] = (np.sign(lead[one_way]).mean() + 1) / 2
    return row


def _calls(rates: Array, truth: Array) -> Row:
    """The mean of `called_false` over runs is the false-discovery rate."""
    called = rates <= FDR
    return {
        "pairs_called": called.mean(),
        "edges_called": called[truth].mean() if truth.any() else np.nan,
        "called_false": (~truth)[called].mean() if called.any() else 0,
    }
