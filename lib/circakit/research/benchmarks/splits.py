"""The paper's test of a difference between methods: a t-test over 10 splits of the test set."""

from collections.abc import Callable, Collection, Mapping

import numpy as np
import pandas as pd
from scipy.stats import ttest_rel

from circakit.research.standard_errors import means_with_se
from circakit.stats.arrays import Array

SPLITS = 10

Metric = Callable[[Array, Array], float]


def score_splits(
    metric: Metric, truth: Array, answers: Mapping[str, Array], rng: np.random.Generator
) -> pd.DataFrame:
    """Each method's metric (columns) on the same equal, non-overlapping subsets (rows).

    If the truth is a label, each subset gets its share of the positives.
    """
    order = rng.permutation(len(truth))
    if truth.dtype == bool:
        order = order[np.argsort(truth[order], kind="stable")]
    subsets = [order[start::SPLITS] for start in range(SPLITS)]
    return pd.DataFrame(
        {name: [metric(truth[s], answer[s]) for s in subsets] for name, answer in answers.items()}
    )


def contrast(
    scores: pd.DataFrame, ours: Collection[str], *, higher_is_better: bool = True
) -> dict[str, float | str]:
    """Means, standard errors, and a paired t-test of the best of `ours` against the best other."""
    merit = scores.mean() * (1 if higher_is_better else -1)
    best, baseline = merit[list(ours)].idxmax(), merit.drop(list(ours)).idxmax()
    gaps = scores[best] - scores[baseline]
    p = ttest_rel(scores[best], scores[baseline]).pvalue if gaps.std() > 1e-12 else np.nan
    return means_with_se(scores) | {"best_network": best, "best_baseline": baseline, "t_test_p": p}
