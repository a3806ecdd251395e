"""`detect`'s strongest rival: a cosinor with the moderated F test of limma (Smyth 2004).

It gives what `eBayes(trend = TRUE)` gives, and the tests hold it to stored results from R.
"""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq
from scipy.special import digamma, fdtrc, polygamma

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress

SPLINE_TERMS = 4


def moderated_cosinor(values: Array, times: Array) -> Array:
    """Give the p-value of a 24 h cosine in each row of `values` (rows, samples).

    The table must have no gaps, and 30 rows or more, under which limma uses a simpler trend.
    """
    fit = regress(values, cosine_design(times, DAY_H))
    df = len(times) - 3
    prior_variance, half_df = _variance_prior(fit.rss / df, df, values.mean(axis=1))
    moderated_variance = (2 * half_df * prior_variance + fit.rss) / (2 * half_df + df)
    f_statistic = np.maximum(fit.tss - fit.rss, 0) / 2 / moderated_variance
    return fdtrc(2, df + 2 * half_df, f_statistic)


def half_prior_df(log_variance_spread: float, df: int) -> float:
    """Estimate half the prior's degrees of freedom by the method of moments, as `fitFDist` does.

    `log_variance_spread` is the variance, over the rows, of their log variances, each on `df`
    degrees of freedom. If sampling explains all of it, the answer stands for infinity.
    """
    excess = log_variance_spread - polygamma(1, df / 2)
    return brentq(lambda x: polygamma(1, x) - excess, 1e-6, 1e12) if excess > 1e-12 else 1e12


def _variance_prior(variance: Array, df: int, level: Array) -> tuple[Array, float]:
    """Give each row's prior variance, a natural spline in its `level`, and half the prior's df."""
    floored = np.maximum(variance, 1e-5 * np.median(variance))
    unbiased_logs = np.log(floored) - digamma(df / 2) + np.log(df / 2)
    knots = np.quantile(level, np.linspace(0, 1, SPLINE_TERMS))
    basis = CubicSpline(knots, np.eye(SPLINE_TERMS), bc_type="natural")(level)
    trend = regress(unbiased_logs[None], basis.T, intercept=False)
    half_df = half_prior_df(trend.rss[0] / trend.df_residual[0], df)
    return np.exp(trend.fitted[0] + digamma(half_df) - np.log(half_df)), half_df
