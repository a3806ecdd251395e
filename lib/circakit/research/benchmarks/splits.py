"""The paper's test of a difference between methods: a t-test over 10 subsets of the test set.

The paper is that of BIO_CYCLE and BIO_CLOCK (Agostinelli et al. 2016).
"""

from collections.abc import Callable, Collection, Mapping

import numpy as np
import pandas as pd
from scipy.stats import ttest_rel

from circakit.research.standard_errors import means_with_se
from circakit.stats.arrays import Array

N_SUBSETS = 10

# Takes the truth and one method's answers on a subset.
Metric = Callable[[Array, Array], float]


def score_splits(
    metric: Metric, truth: Array, answers: Mapping[str, Array], rng: np.random.Generator
) -> pd.DataFrame:
    """Score each method (columns) on the same equal, non-overlapping random subsets (rows).

    `truth` and each method's answers have one entry for each test case. If the truth is boolean,
    the subsets are stratified, so that each gets its share of the positives.
    """
    order = rng.permutation(len(truth))
    if truth.dtype == bool:
        order = order[np.argsort(truth[order], kind="stable")]
    subsets = [order[start::N_SUBSETS] for start in range(N_SUBSETS)]
    return pd.DataFrame(
        {
            method: [metric(truth[subset], answer[subset]) for subset in subsets]
            for method, answer in answers.items()
        }
    )


def mean_errors_by_split(errors: Mapping[str, Array], rng: np.random.Generator) -> pd.DataFrame:
    """Average each method's errors (test cases,) over the subsets of `score_splits`."""
    no_truth = np.zeros_like(next(iter(errors.values())))
    return score_splits(lambda _, subset: float(subset.mean()), no_truth, errors, rng)


def compare_methods(
    scores: pd.DataFrame, ours: Collection[str], *, higher_is_better: bool = True
) -> dict[str, float | str]:
    """Summarise `scores` (subsets, methods) as one row of a table.

    The row has each method's mean and standard error, and the p-value of a paired t-test between
    the best of `ours` (`best_network`) and the best of the rest (`best_baseline`).
    """
    merit = scores.mean() if higher_is_better else -scores.mean()
    our_best = merit[list(ours)].idxmax()
    best_baseline = merit.drop(list(ours)).idxmax()
    p_value = np.nan
    # The t statistic is undefined if the difference is the same on every subset.
    if (scores[our_best] - scores[best_baseline]).std() > 1e-12:
        p_value = ttest_rel(scores[our_best], scores[best_baseline]).pvalue
    t_test = {"best_network": our_best, "best_baseline": best_baseline, "t_test_p": p_value}
    return means_with_se(scores) | t_test
