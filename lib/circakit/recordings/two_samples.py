"""Tests of one group of wells against another: Welch's for means, and Fisher's for shares."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import gammaln, softmax, stdtr, stdtrit

from circakit.recordings.estimates import COVERAGE
from circakit.stats.arrays import Array


class Means(NamedTuple):
    """One measure, summed up in each group. Each array is (groups,), and NaN where unknown."""

    n: Array
    average: Array
    sd: Array
    # What stands in for a lone well's own spread, and its degrees of freedom.
    pooled_variance: Array
    pooled_df: Array
    testable: Array

    def take(self, groups: Array) -> Self:
        """Give the rows of some groups."""
        return type(self)(*(field[groups] for field in self))


@np.errstate(divide="ignore", invalid="ignore")
def welch_tests(groups: Means, references: Means) -> Array:
    """Test each group's mean against its reference's, by Welch's t test (1947).

    Where either has a lone well, the test uses the pooled variance. The result is (4, groups): the
    change, the ends of its interval, and the p-value. What cannot be computed is NaN.
    """
    n = np.array([groups.n, references.n])
    variances = np.array([groups.sd, references.sd]) ** 2 / n
    df = variances.sum(axis=0) ** 2 / np.sum(variances**2 / (n - 1), axis=0)
    has_lone_well = (n == 1).any(axis=0)
    pooled = np.array([groups.pooled_variance, references.pooled_variance]) / n
    variance = np.where(has_lone_well, pooled, variances).sum(axis=0)
    df = np.where(has_lone_well, groups.pooled_df, df)

    testable = groups.testable & references.testable
    change = np.where(testable, groups.average - references.average, np.nan)
    standard_error = np.sqrt(np.where(variance > 0, variance, np.nan))
    margin_of_error = stdtrit(df, (1 + COVERAGE) / 2) * standard_error
    p_value = 2 * stdtr(df, -np.abs(change / standard_error))
    return np.array([change, change - margin_of_error, change + margin_of_error, p_value])


def fisher_exact(successes: Array, totals: Array) -> float:
    """Give the two-sided p-value of Fisher's exact test of two shares.

    scipy.stats has this too, but importing it would take longer than fitting a plate.
    """
    total = successes.sum()
    first = np.arange(max(0, total - totals[1]), min(total, totals[0]) + 1)
    tables = np.array([first, total - first, totals[0] - first, totals[1] - total + first])
    chances = softmax(-gammaln(tables + 1).sum(axis=0))
    observed = chances[successes[0] - first[0]]
    return min(float(chances[chances <= observed * (1 + 1e-7)].sum()), 1.0)
