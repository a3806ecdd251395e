import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.weightstats import DescrStatsW

from circakit.research.benchmarks.splits import contrast, score_splits


def test_the_ten_subsets_are_equal_and_do_not_overlap():
    seen = []
    items = np.arange(200)
    score_splits(lambda truth, _: seen.append(truth), items, {"a": items}, np.random.default_rng(0))
    assert [len(subset) for subset in seen] == [20] * 10
    assert sorted(np.concatenate(seen)) == list(items)


def test_rare_positives_are_shared_out():
    truth = np.arange(500) < 11
    counts = score_splits(lambda own, _: own.sum(), truth, {"a": truth}, np.random.default_rng(0))
    assert sorted(counts.a) == [1] * 9 + [2]


@pytest.mark.parametrize(
    ("higher", "network", "baseline"), [(True, "n2", "b2"), (False, "n1", "b1")]
)
def test_the_best_network_meets_the_best_baseline(higher, network, baseline):
    noise = np.random.default_rng(0).normal(0, 0.1, (10, 4))
    scores = pd.DataFrame(noise + np.array([1, 2, 1.05, 1.95]), columns=["n1", "n2", "b1", "b2"])
    row = contrast(scores, ["n1", "n2"], higher_is_better=higher)
    assert (row["best_network"], row["best_baseline"]) == (network, baseline)
    gaps = DescrStatsW(scores[network] - scores[baseline])
    assert row["t_test_p"] == pytest.approx(gaps.ttest_mean()[1])
