"""The learned method of `network`, and the false-discovery rates of its calls."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score, roc_auc_score

from circakit import InputError, inference, network, simulate
from circakit.networks.learned.model import PairScorer, false_discovery_rates
from circakit.networks.topologies import named_tissue
from circakit.research.benchmarks.networks.baselines import mutual_information
from circakit.research.datasets.load import scn_slices
from circakit.research.training.camera import Camera, simulate_recording

TISSUE = named_tissue("dual-chain", 0)
TRUTH = TISSUE.adjacency[~np.eye(10, dtype=bool)]


@pytest.fixture(scope="module")
def traces():
    return pd.DataFrame(simulate_recording(TISSUE, Camera(), np.random.default_rng(0)))


def test_auto_recovers_a_network_from_slow_frames(traces, caplog):
    result = inference(traces, interval=30)
    pairs = result.results
    assert result.method == "learned"
    assert roc_auc_score(TRUTH, pairs.score) > 0.93
    assert TRUTH[pairs.called].mean() > 0.75
    assert caplog.text.count("is a hypothesis") == 1


def test_gains_trends_and_the_order_of_cells_do_not_matter(traces):
    drift = np.linspace(0, 1, len(traces))[:, None] ** 2 * np.arange(10) * 300
    changed = (
        (traces * np.arange(1, 11) + drift).rename(columns=lambda cell: str(cell + 1)).iloc[:, ::-1]
    )
    assert list(network(changed, interval=30).score[::-1]) == pytest.approx(
        list(network(traces, interval=30).score), abs=1e-3
    )


def test_a_few_gaps_cost_little(traces):
    with_gaps = traces.mask(np.random.default_rng(0).random(traces.shape) < 0.02)
    with_gaps[200:210] = np.nan
    assert roc_auc_score(TRUTH, network(with_gaps, interval=30).score) > 0.88


def test_uncoupled_cells_under_one_light_cycle_are_not_linked():
    uncoupled = TISSUE._replace(cells=30, edges=np.empty((0, 2), int), light=0.15)
    result = network(
        pd.DataFrame(simulate_recording(uncoupled, Camera(), np.random.default_rng(0))), interval=30
    )
    assert result.called.mean() < 0.01


def test_a_short_recording_is_refused(traces):
    with pytest.raises(InputError, match="needs 3 days"):
        network(traces[:100], interval=30)


def test_the_model_of_version_0_1_0_gives_the_scores_that_it_gave_then(tmp_path):
    released = Path(__file__).with_name("pairs_0.1.0.npz")
    PairScorer.load(released).save(tmp_path / "again.npz", {})
    traces = simulate("chain3", 96, interval=5, seed=1)
    for path in (released, tmp_path / "again.npz"):
        assert list(network(traces, model=PairScorer.load(path)).score) == pytest.approx(
            [5.7701, -1.8604, -5.8435, 7.4911, -7.1303, -4.6821], abs=1e-3
        )


def test_the_rate_is_the_mean_cautious_chance_of_error_down_to_each_pair():
    rates = false_discovery_rates(np.array([0.5, 1, 0.8, 0.8]))
    assert list(rates) == pytest.approx([9 / 20, 0, 1 / 3, 1 / 3])


def test_sure_edges_do_not_pay_for_a_doubtful_one():
    assert false_discovery_rates(np.append(np.ones(99), 0.5))[-1] == pytest.approx(0.4)


def test_mutual_information_equals_scikit_learns():
    x = np.random.default_rng(0).normal(size=(500, 2)).cumsum(axis=1)
    bins = x.argsort(axis=0).argsort(axis=0) // 50
    assert mutual_information(x)[0, 1] == pytest.approx(mutual_info_score(*bins.T))


def test_the_report_keeps_names_as_text(traces, tmp_path):
    names = [f"<i>${cell}" for cell in range(10)]
    traces.set_axis(names, axis=1).to_csv(tmp_path / "t.csv", index=False)
    pd.DataFrame({"cell": names[::-1], "x": range(10), "y": [0, 1] * 5}).to_csv(
        tmp_path / "p.csv", index=False
    )
    options = ["--interval", "30", "--report", "r.html", "--positions", "p.csv", "-o", "out.tsv"]
    subprocess.run(
        [sys.executable, "-m", "circakit", "network", "t.csv", *options], cwd=tmp_path, check=True
    )
    page = (tmp_path / "r.html").read_text()
    assert r'"\u003ci\u003e$0"' in page
    assert "<i>" not in page
    assert "data:image/svg+xml" in page


def test_a_real_slice_has_too_many_cells_for_afgc_but_not_for_auto(public_data):
    recording, _ = scn_slices()["scn5"]
    result = network(recording, interval=60)
    assert len(result) == recording.shape[1] * (recording.shape[1] - 1)
    assert result.probability.between(0, 1).all()
