"""The paper's t-test between methods, over 10 subsets of a test set."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.weightstats import DescrStatsW

from circakit.research.benchmarks.splits import compare_methods, score_splits


def test_the_ten_subsets_are_equal_and_do_not_overlap():
    subsets = []
    cases = np.arange(200)
    rng = np.random.default_rng(0)
    score_splits(lambda subset, _: subsets.append(subset), cases, {"a": cases}, rng)
    assert [len(subset) for subset in subsets] == [20] * 10
    assert sorted(np.concatenate(subsets)) == list(cases)


def test_rare_positives_are_spread_evenly_over_the_subsets():
    truth = np.arange(500) < 11
    rng = np.random.default_rng(0)
    counts = score_splits(lambda subset, _: subset.sum(), truth, {"a": truth}, rng)
    assert sorted(counts.a) == [1] * 9 + [2]


@pytest.mark.parametrize(
    ("higher", "network", "baseline"), [(True, "n2", "b2"), (False, "n1", "b1")]
)
def test_the_best_network_is_tested_against_the_best_baseline(higher, network, baseline):
    noise = np.random.default_rng(0).normal(0, 0.1, (10, 4))
    scores = pd.DataFrame(noise + np.array([1, 2, 1.05, 1.95]), columns=["n1", "n2", "b1", "b2"])
    row = compare_methods(scores, ["n1", "n2"], higher_is_better=higher)
    assert (row["best_network"], row["best_baseline"]) == (network, baseline)
    differences = DescrStatsW(scores[network] - scores[baseline])
    assert row["t_test_p"] == pytest.approx(differences.ttest_mean()[1])
