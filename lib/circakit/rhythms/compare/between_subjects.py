"""Tests between conditions with repeated measures, in which each subject has a rhythm of its own.

The errors are cluster-robust, with a subject as a cluster. So the evidence is the number of
subjects, and they may be nested in the conditions, cross over between them, or both.
"""

from collections.abc import Sequence
from math import tau
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri, fdtrc

from circakit.rhythms.compare.cosinor_fit import MESOR, CosinorFit, Quantity
from circakit.rhythms.compare.wald import reference_contrasts, residual_variances
from circakit.stats.arrays import Array
from circakit.stats.sandwich import ClusterVariance, cluster_robust_variance
from circakit.stats.variances import fit_variance_prior

# The most that the other rows may say of the scatter between subjects, in degrees of freedom.
MOST_SCATTER_PRIOR_DF = 10.0
# The most rhythmic rows show how that scatter grows with amplitude. A row's say falls by a factor
# of e for each such share of the rows that is stronger.
STRONGEST_SHARE = 0.05


class AnovaTypeTest(NamedTuple):
    """The outcome of testing one quantity in each row."""

    p_value: Array  # (rows,)
    scatter: ClusterVariance  # Of the contrasts, before moderation.


def wave_p_values(fits: Sequence[CosinorFit], contrasts: Array) -> Array:
    """Test each row against `contrasts` (contrasts, conditions) of the waves all being 0.

    Subjects vary in amplitude, along the mean wave, and in phase, across it, by different amounts.
    So each direction has its own test, and the two are joined.
    """
    cosine, sine = np.sum([fit.wave for fit in fits], axis=0).T
    angle = np.arctan2(sine, cosine)
    radial = anova_type_test(fits, [fit.component(angle) for fit in fits], contrasts)
    tangential = anova_type_test(fits, [fit.component(angle + tau / 4) for fit in fits], contrasts)
    return _join_dependent_tests(radial, tangential, len(contrasts))


def anova_type_test(
    fits: Sequence[CosinorFit], quantities: Sequence[Quantity], contrasts: Array
) -> AnovaTypeTest:
    """Test against `contrasts` of the quantities all being 0 (Brunner, Dette and Munk 1997).

    The statistic is the contrasts' sum of squares over the sum of their variances. Unlike Wald's it
    inverts no covariance, and so needs only two subjects in a condition.
    """
    variance, df, scatter = _contrast_variance(fits, quantities, contrasts)
    values = np.array([quantity.value for quantity in quantities])
    sum_of_squares = ((np.linalg.pinv(contrasts) @ (contrasts @ values)) ** 2).sum(axis=0)
    p_value = fdtrc(scatter.effective_contrasts, df, sum_of_squares / variance)
    return AnovaTypeTest(p_value, scatter)


def difference_error(
    pair: Sequence[CosinorFit], quantities: Sequence[Quantity]
) -> tuple[Array, Array]:
    """Give the standard error of a difference, and its degrees of freedom."""
    variance, df, _ = _contrast_variance(pair, quantities, reference_contrasts(2))
    # That variance is of the contrast of length 1, which is the difference over the root of 2.
    return np.sqrt(2 * variance), df


def _join_dependent_tests(first: AnovaTypeTest, second: AnovaTypeTest, n_contrasts: int) -> Array:
    """Add two tests' chi-squares, and refer the sum to a scaled chi-square (Brown 1975)."""
    covariance = (first.scatter.errors * second.scatter.errors).sum(axis=(1, 2))
    r_squared = covariance**2 / (first.scatter.variance * second.scatter.variance + 1e-300)
    # Chance alone gives a squared correlation of 1 / df, which is taken off.
    df = np.maximum(np.minimum(first.scatter.df, second.scatter.df), 2)
    scale = 1 + np.maximum(df * r_squared - 1, 0) / (df - 1)
    chi_squares = chdtri(n_contrasts, np.maximum([first.p_value, second.p_value], 1e-300))
    return chdtrc(2 * n_contrasts / scale, chi_squares.sum(axis=0) / scale)


def _contrast_variance(
    fits: Sequence[CosinorFit], quantities: Sequence[Quantity], contrasts: Array
) -> tuple[Array, Array, ClusterVariance]:
    """Give the contrasts' moderated variance, its degrees of freedom, and the raw scatter."""
    influences = [
        fit.influence.project(quantity.gradient)
        for fit, quantity in zip(fits, quantities, strict=True)
        if fit.influence is not None
    ]
    scatter = cluster_robust_variance(influences, contrasts)
    least_variance = 1e-6 * residual_variances(fits, quantities).mean(axis=0)
    # Rows can be pooled only in the units of the values, whatever the quantity's gradient.
    scale = np.mean([(quantity.gradient**2).sum(axis=1) for quantity in quantities], axis=0)
    variance = np.where(scatter.variance > least_variance, scatter.variance / scale, 0)
    df = scatter.df
    if (variance > 0).sum() > 1:
        variance, df = _moderate_scatter(variance, df, fits)
    return np.maximum(variance * scale, least_variance), df, scatter


def _moderate_scatter(
    variance: Array, df: Array, fits: Sequence[CosinorFit]
) -> tuple[Array, Array]:
    """Shrink each row's variance, (rows,), towards those of rows of like level and amplitude.

    This is Smyth's (2004) empirical Bayes, about a trend in two parts.
    """
    # The scatter depends on the level, as noise does.
    level = np.mean([fit.coefficients[:, MESOR] for fit in fits], axis=0)
    trend = fit_variance_prior(variance, df, level).variance
    # It also grows with the squared amplitude, since subjects differ in their rhythms.
    strength = np.mean([fit.amplitude**2 for fit in fits], axis=0) / trend + 1e-12
    usable = variance > 0
    trend *= 1 + strength * _scatter_growth((variance / trend)[usable], strength[usable])

    relative = variance / trend
    prior = fit_variance_prior(relative, df, np.log(strength), MOST_SCATTER_PRIOR_DF)
    relative, df = prior.weaken_for_outliers(relative, df).moderate(relative, df)
    return relative * trend, df


def _scatter_growth(relative_variance: Array, strength: Array) -> float:
    """Give the variance for each unit of strength, as a geometric mean over the strongest rows."""
    share_stronger = 1 - np.searchsorted(np.sort(strength), strength, side="right") / len(strength)
    weights = np.exp(-share_stronger / STRONGEST_SHARE)
    return float(np.exp(np.average(np.log(relative_variance / strength), weights=weights)))
