"""Under default settings, calls hold their stated rate or are not made."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from circakit import inference, network, simulate
from circakit.networks.learned.model import PairScorer
from circakit.networks.topologies import named_tissue
from circakit.research.benchmarks.networks.baselines import correlations
from circakit.research.benchmarks.networks.slice_controls import control_table
from circakit.research.benchmarks.networks.slow_recordings import (
    auc_and_average_precision,
    method_rows,
    summarise_runs,
)
from circakit.research.datasets.load import scn_slices

PAIRS = ~np.eye(10, dtype=bool)
TRUTH = named_tissue("dual-chain", 0).adjacency
UNCOUPLED = pd.DataFrame({"source": range(20), "target": range(20)})


@pytest.mark.parametrize("interval", [1, 5])
def test_fast_noise_free_frames_give_calls_that_hold(interval):
    runs = [inference(simulate("dual-chain", 120, interval=interval, seed=s)) for s in range(5)]
    assert {run.method for run in runs} == {"learned"}
    call_is_true = np.concatenate([TRUTH[PAIRS][run.results.called] for run in runs])
    assert len(call_is_true) > 25
    assert call_is_true.mean() >= 0.85


def test_through_luciferase_calls_hold_and_the_ranking_beats_correlation():
    options = {"reporter": "luciferase", "molecules": 1e4, "photons": 1e4, "bleaching": 200}
    ours, theirs, call_is_true = [], [], []
    for seed in range(6):
        traces = simulate("dual-chain", 336, interval=30, seed=seed, **options)
        pairs = network(traces)
        rivals = correlations(traces.to_numpy()[:, 1:], 30).values()
        ours.append(roc_auc_score(TRUTH[PAIRS], pairs.score))
        theirs.append([roc_auc_score(TRUTH[PAIRS], scores[PAIRS]) for scores in rivals])
        call_is_true += list(TRUTH[PAIRS][pairs.called])
    assert np.mean(ours) > np.mean(theirs, axis=0).max() + 0.03
    assert call_is_true.count(False) <= 0.15 * len(call_is_true)


@pytest.mark.parametrize("reporter", ["mrna", "luciferase"])
@pytest.mark.parametrize("half_life_h", [40, 100])
def test_shared_bleaching_links_no_uncoupled_cells(reporter, half_life_h):
    traces = simulate(UNCOUPLED, 168, interval=30, reporter=reporter).set_index("time_h")
    faded = traces.add(100).mul(0.5 ** (traces.index / half_life_h), axis=0)
    assert not network(faded.reset_index()).called.any()


def test_a_short_recording_is_ranked_but_called_only_on_request():
    traces = simulate("chain3", 60)
    default, asked = inference(traces), inference(traces, method="afgc")
    assert default.results.score.equals(asked.results.score)
    assert set(default.results.status) == {"too_short"}
    assert default.results.q_value.isna().all()
    assert not default.results.called.any()
    assert "too short to call any" in default.headline
    assert "not tested" not in default.summary()
    assert asked.results.called.any()
    assert "can be false" in asked.summary()


def test_the_areas_equal_scikit_learns_even_with_ties():
    rng = np.random.default_rng(0)
    truth = rng.random(200) < 0.3
    scores = np.round(truth + rng.normal(size=200), 1)
    theirs = roc_auc_score(truth, scores), average_precision_score(truth, scores)
    assert auc_and_average_precision(scores, truth) == pytest.approx(theirs)


def test_the_benchmark_leaves_afgc_empty_where_it_cannot_run():
    traces = simulate("dual-chain", 96, interval=2).to_numpy()[:, 1:]
    scorer = PairScorer.load()
    rows = [
        {"network": "dual-chain", "case": step} | row
        for step in (1, 30)
        for row in method_rows(traces[::step], 2 * step, TRUTH, scorer)
    ]
    table = summarise_runs(pd.DataFrame(rows)).set_index(["case", "method"])
    assert table.index.is_unique
    assert table.auc[1, "afgc"] > 0.6
    assert table.loc[30, "afgc"].drop(["network", "note"]).isna().all()
    assert table.note[30, "afgc"].startswith("cannot run: under 110 frames")
    tried = [row["auc"] for row in rows if (row["case"], row["method"]) == (1, "correlation")]
    assert table.auc[1, "correlation"] == max(tried) > min(tried)


def test_real_cells_are_not_linked_under_ttx_or_across_slices(public_data):
    slices = {name: traces.iloc[:, :120] for name, (traces, _) in scn_slices().items()}
    table = control_table(slices, PairScorer.load())
    assert len(table) == 9
    assert table.edges_called[table.stretch == "during TTX"].sum() == 0
    assert table.called_across.sum() == 0
    likely = table.groupby("stretch").edges_likely.sum()
    assert likely["before TTX"] > 2 * likely["during TTX"]
    assert table.likely_across.sum() < 0.05 * likely.sum()
