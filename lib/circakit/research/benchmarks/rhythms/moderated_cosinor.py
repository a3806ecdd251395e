"""The rival to beat: a cosinor with the moderated F test of limma's `eBayes(trend = TRUE)`."""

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
    """p-values, for a table of 30 rows or more with no gaps."""
    fit = regress(values, cosine_design(times, DAY_H))
    df, level = len(times) - 3, values.mean(axis=1)
    variance = fit.rss / df
    logs = (
        np.log(np.maximum(variance, 1e-5 * np.median(variance))) - digamma(df / 2) + np.log(df / 2)
    )
    knots = np.quantile(level, np.linspace(0, 1, SPLINE_TERMS))
    spline = CubicSpline(knots, np.eye(SPLINE_TERMS), bc_type="natural")(level)
    trend = regress(logs[None], spline.T, intercept=False)
    half = half_prior_df(trend.rss[0] / trend.df_residual[0], df)
    prior = np.exp(trend.fitted[0] + digamma(half) - np.log(half))
    moderated = (2 * half * prior + fit.rss) / (2 * half + df)
    return fdtrc(2, df + 2 * half, np.maximum(fit.tss - fit.rss, 0) / 2 / moderated)


def half_prior_df(spread: float, df: int) -> float:
    """From the variance of the log variances, each of which has `df`, as limma's `fitFDist`."""
    excess = spread - polygamma(1, df / 2)
    return brentq(lambda x: polygamma(1, x) - excess, 1e-6, 1e12) if excess > 1e-12 else 1e12
