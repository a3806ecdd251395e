"""A cosine for each condition, and Welch's tests of them: conditions may differ in their noise."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from circakit.rhythms.fits import Periods
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress
from circakit.stats.variances import moderated


class Wave(NamedTuple):
    """One condition's rows. The mesor is the level at the middle of its span."""

    coefficients: Array  # Of the cosine and the sine.
    covariance: Array
    mesor: Array
    mesor_variance: Array
    slope: Array
    df: Array


def fit_waves(conditions: Sequence[tuple[Array, Array]], period: float) -> list[Wave]:
    """Each condition is values and times. One that spans a cycle may also drift in its own way."""
    fits = [regress(values, regressors(times, period)) for values, times in conditions]
    variances = np.array([fit.rss / fit.df_residual for fit in fits])
    # Rounding error about an exact fit, such as a knocked-out gene's zeros, is not a variance.
    floor = 1e-9 * np.max([fit.tss / fit.n_obs for fit in fits], axis=0)
    variances[variances < floor] = 0
    found = []
    for fit, own in zip(fits, variances, strict=True):
        variance, df = moderated(own, fit.df_residual, fit.intercept, len(fits))
        variance = np.maximum(variance, floor)
        covariance = fit.unscaled_covariance * variance[:, None, None]
        level = variance / fit.n_obs + _quadratic_form(fit.design_means, covariance)
        slope = fit.coefficients[:, 2:].sum(axis=1)
        found.append(
            Wave(fit.coefficients[:, :2], covariance[:, :2, :2], fit.intercept, level, slope, df)
        )
    return found


def regressors(times: Array, period: float) -> Array:
    wave = cosine_design(times, period)
    if not Periods(period, period).can_tell_drift(times):
        return wave
    return np.vstack([wave, times - (times[0] + times[-1]) / 2])


def p_of_rhythm(group: Sequence[Wave]) -> Array:
    """Against no wave common to these conditions."""
    _, shares, common, precision = _pooled(group)
    return _p_value(_quadratic_form(common, precision), 2, shares, group)


def p_of_difference(group: Sequence[Wave]) -> Array:
    """Against one wave in all these conditions."""
    weights, shares, common, _ = _pooled(group)
    misfit = sum(
        _quadratic_form(wave.coefficients - common, weight)
        for wave, weight in zip(group, weights, strict=True)
    )
    return _p_value(np.asarray(misfit), 2 * (len(group) - 1), np.eye(2) - shares, group)


def _pooled(group: Sequence[Wave]) -> tuple[Array, Array, Array, Array]:
    weights = np.linalg.inv([wave.covariance for wave in group])
    precision = weights.sum(axis=0)
    shares = np.linalg.solve(precision, weights)
    common = np.einsum("crij,crj->ri", shares, [wave.coefficients for wave in group])
    return weights, shares, common, precision


def _quadratic_form(vectors: Array, matrices: Array) -> Array:
    return np.einsum("ri,rij,rj->r", vectors, matrices, vectors)


def _p_value(wald: Array, terms: int, shares: Array, group: Sequence[Wave]) -> Array:
    """A scaled F with the statistic's mean and variance, to first order in 1 / df.

    `shares` say how far each condition's estimated variance moves the statistic.
    """
    df = np.array([wave.df for wave in group])
    square_traces = (np.einsum("crij,crji->cr", shares, shares) / df).sum(axis=0)
    squared_traces = (np.einsum("crii->cr", shares) ** 2 / df).sum(axis=0)
    effective = terms * (terms + 2) / (squared_traces + 2 * square_traces)
    return fdtrc(terms, effective, wald / (terms + 2 * square_traces - 2 * terms / effective))
