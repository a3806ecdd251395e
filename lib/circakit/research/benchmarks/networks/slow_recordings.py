"""How well are a network's edges recovered from the slow, noisy recordings that laboratories make?

The data are simulations of networks that the learned method was not trained on, recorded in each
of the ways in `RECORDING_CASES`. The learned method is set against AFGC and the simple baselines.
Scores and true edges are matrices (sources, targets), and traces are (frames, cells).
"""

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
from circakit.research.training.camera import SETTLING_H, Camera, record_simulation
from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values

STATED_FDR = 0.1
RECORDING_H = SETTLING_H + 24 * Camera().days
INHIBITORY_EDGE_SHARE = 0.2
# The share by which a light cycle raises transcription by day, and lowers it by night.
LIGHT_STRENGTH = 0.15
ROW_KEYS = ["network", "case", "method"]

Row = dict[str, Any]


class RecordingCase(NamedTuple):
    """One way to record one variant of a network."""

    camera: Camera = Camera()
    variant: str = "as named"  # Cases of one variant are views of one simulation.
    hidden_share: float = 0  # The share of the cells that are not recorded.


RECORDING_CASES = {
    "every 30 min": RecordingCase(),
    "every 60 min": RecordingCase(Camera(interval_min=60)),
    "5 days, every 5 min, no noise": RecordingCase(
        Camera(interval_min=5, days=5, noise_sd=0, start_h=0)
    ),
    "5 days, every 1 min, no noise": RecordingCase(
        Camera(interval_min=1, days=5, noise_sd=0, start_h=0)
    ),
    "noise SD 2": RecordingCase(Camera(noise_sd=2)),
    "noise SD 5": RecordingCase(Camera(noise_sd=5)),
    "luciferase, half-life 0.5 h": RecordingCase(Camera(luciferase=Luciferase(0.5))),
    "luciferase, half-life 1 h": RecordingCase(Camera(luciferase=Luciferase(1))),
    "luciferase, half-life 2 h": RecordingCase(Camera(luciferase=Luciferase(2))),
    "luciferase, half-life 2 h, bright": RecordingCase(
        Camera(luciferase=Luciferase(2, 1e4, photons=1e4))
    ),
    "luciferase, bleaching": RecordingCase(Camera(luciferase=Luciferase(), bleaching_h=120)),
    "untrained coupling form": RecordingCase(variant="saturating"),
    "uncoupled, one light cycle": RecordingCase(variant="uncoupled, lit"),
    "uncoupled, bleaching": RecordingCase(
        Camera(interval_min=30, days=7, noise_sd=0, start_h=0, bleaching_h=72), variant="uncoupled"
    ),
    "the clock's own protein": RecordingCase(Camera(species=1)),
    "30% of cells unobserved": RecordingCase(hidden_share=0.3),
    "20% of links inhibitory": RecordingCase(variant="inhibitory"),
}


def slow_recording_table(
    network: str, scorer: PairScorer, runs: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Measure the methods on one named network, with a row for each case and method."""
    rows = []
    for _ in range(runs):
        tissue = named_tissue(network, int(rng.integers(2**31)))
        simulations = _simulate_variants(tissue, rng)
        for name, case in RECORDING_CASES.items():
            traces, truth = _record(simulations[case.variant], case, rng)
            for row in method_rows(traces, case.camera.interval_min, truth, scorer):
                rows.append({"network": network, "case": name} | row)
    return summarise_runs(pd.DataFrame(rows))


def summarise_runs(runs: pd.DataFrame) -> pd.DataFrame:
    """Reduce the rows of single runs to each measure's mean and standard deviation.

    Correlation keeps whichever setting proves best in each case, which flatters it. A method that
    could not run every time gets no values, since the runs that are left would be a selection.
    The column `note` names the setting, or the failure.
    """
    settings = runs.drop(columns="failure").groupby([*ROW_KEYS, "setting"], sort=False)
    table = settings.mean().join(settings.std().add_suffix("_sd")).reset_index("setting")
    auc_rank = table.auc.fillna(0).groupby(ROW_KEYS).rank(method="first", ascending=False)
    table = table[auc_rank.to_numpy() == 1]
    best_setting = table.pop("setting").where(table.auc.notna(), "")

    failures = runs.dropna(subset="failure").groupby(ROW_KEYS).failure.first()
    table.loc[failures.index] = np.nan
    return table.assign(note=failures.reindex(table.index).fillna(best_setting)).reset_index()


def method_rows(
    traces: Array, interval_min: float, truth: Array, scorer: PairScorer
) -> Iterator[Row]:
    """Measure every method on one recording, with a row for each method and setting."""
    pairs = ~np.eye(len(truth), dtype=bool)

    def row(method: str, setting: str = "", failure: str | None = None) -> Row:
        return {"method": method, "setting": setting, "failure": failure}

    log_odds = scorer.log_odds(traces, interval_min)
    calls = _call_measures(false_discovery_rates(expit(log_odds[pairs])), truth[pairs])
    yield row("learned") | _ranking_measures(log_odds, truth) | calls

    changes = differenced_rises(traces, interval_min)
    needed = afgc.frames_needed(len(truth))
    if len(changes) < needed:
        yield row("afgc", failure=f"cannot run: under {needed} frames in which all the cells rise")
    else:
        statistics, p_values = afgc.granger_tests(changes, "afgc")
        calls = _call_measures(q_values(p_values[pairs]), truth[pairs])
        yield row("afgc") | _ranking_measures(statistics, truth) | calls

    yield row("granger") | _ranking_measures(baselines.granger(traces), truth)
    for setting, scores in baselines.correlations(traces, interval_min).items():
        yield row("correlation", setting) | _ranking_measures(scores, truth)
    yield row("mutual_information") | _ranking_measures(baselines.mutual_information(traces), truth)


def auc_and_average_precision(scores: Array, truth: Array) -> tuple[float, float]:
    """Give the AUC and the average precision of `scores` (pairs,), as scikit-learn would.

    Its checks of the input would take longer than the simulations.
    """
    edges, non_edges = np.sort(scores[truth]), np.sort(scores[~truth])
    non_edges_below = np.searchsorted(non_edges, edges)
    non_edges_below_or_tied = np.searchsorted(non_edges, edges, side="right")
    auc = (non_edges_below + non_edges_below_or_tied).mean() / 2 / len(non_edges)
    # Take each edge's score in turn as the threshold.
    true_calls = len(edges) - np.searchsorted(edges, edges)
    false_calls = len(non_edges) - non_edges_below
    return auc, (true_calls / (true_calls + false_calls)).mean()


def _simulate_variants(tissue: Tissue, rng: np.random.Generator) -> dict[str, Simulation]:
    """Simulate a network once as it is, and once in each variant that a case asks for."""
    uncoupled = tissue._replace(edges=tissue.edges[:0])
    inhibitory_edges = rng.random(len(tissue.edges)) < INHIBITORY_EDGE_SHARE
    variants = {
        "saturating": tissue._replace(form="saturating"),
        "inhibitory": tissue._replace(inhibitory=inhibitory_edges),
        "uncoupled": uncoupled,
        "uncoupled, lit": uncoupled._replace(light=LIGHT_STRENGTH),
    }
    # Only the network as named is ever recorded each minute, or through its protein.
    every_minute = frame_times(RECORDING_H, 1)
    simulations = {"as named": direct.run(tissue, every_minute, 1, rng, species=2)}
    times = frame_times(RECORDING_H, LONGEST_STEP_MIN)
    for name, variant in variants.items():
        simulations[name] = direct.run(variant, times, 1, rng, species=1)
    return simulations


def _record(
    simulation: Simulation, case: RecordingCase, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Give the traces of the cells that are recorded, and the true edges among those cells."""
    truth = simulation.adjacency
    n_hidden = round(case.hidden_share * len(truth))
    recorded = np.sort(rng.permutation(len(truth))[n_hidden:])
    traces = record_simulation(simulation, case.camera, rng)
    return traces[:, recorded], truth[np.ix_(recorded, recorded)]


def _ranking_measures(scores: Array, truth: Array) -> Row:
    """Measure how well the scores rank the edges, and how often they give the right direction."""
    row = {}
    pairs = ~np.eye(len(truth), dtype=bool)
    if 0 < truth.sum() < pairs.sum():
        row["auc"], row["average_precision"] = auc_and_average_precision(
            scores[pairs], truth[pairs]
        )
    one_way = truth & ~truth.T
    if one_way.any():
        # A tie between the two directions counts as half right.
        lead = np.where(np.isclose(scores, scores.T), 0, scores - scores.T)
        row["pointed_rightly"] = (np.sign(lead[one_way]).mean() + 1) / 2
    return row


def _call_measures(estimated_fdr: Array, truth: Array) -> Row:
    """Measure the calls among the pairs. Over runs, `called_false` averages to the true FDR."""
    called = estimated_fdr <= STATED_FDR
    return {
        "pairs_called": called.mean(),
        "edges_called": called[truth].mean() if truth.any() else np.nan,
        "called_false": (~truth)[called].mean() if called.any() else 0,
    }
