"""A cosine for each condition, and Welch's tests of them: conditions may differ in their noise."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from circakit.rhythms.fits import Periods
from circakit.stats.arrays import Array
from circakit.stats.regression import regress, waves
from circakit.stats.variances import moderated


class Wave(NamedTuple):
    """One condition's rows. The mesor is the level at the middle of its span."""

    coefficients: Array  # Of the cosine and the sine.
    covariance: Array
    mesor: Array
    mesor_variance: Array
    slope: Array
    freedom: Array


def fit_waves(courses: Sequence[tuple[Array, Array]], period: float) -> list[Wave]:
    """Each course is values and times. One that spans a cycle may also drift in its own way."""
    fits = [regress(values, regressors(times, period)) for values, times in courses]
    variances = np.array([fit.unexplained / fit.freedom for fit in fits])
    # Rounding error about an exact fit, such as a knocked-out gene's zeros, is not a variance.
    floor = 1e-9 * np.max([fit.total / fit.count for fit in fits], axis=0)
    variances[variances < floor] = 0
    found = []
    for fit, own in zip(fits, variances, strict=True):
        variance, freedom = moderated(own, fit.freedom, fit.intercept, len(fits))
        variance = np.maximum(variance, floor)
        covariance = np.linalg.inv(fit.gram) * variance[:, None, None]
        level = variance / fit.count + np.einsum(
            "ri,rij,rj->r", fit.centres, covariance, fit.centres
        )
        slope = fit.coefficients[:, 2:].sum(axis=1)
        found.append(
            Wave(
                fit.coefficients[:, :2], covariance[:, :2, :2], fit.intercept, level, slope, freedom
            )
        )
    return found


def regressors(times: Array, period: float) -> Array:
    wave = waves(times, np.array([period]))[0]
    if not Periods(period, period).can_tell_drift(times):
        return wave
    return np.vstack([wave, times - (times[0] + times[-1]) / 2])


def p_of_rhythm(group: Sequence[Wave]) -> Array:
    """Against no wave common to these conditions."""
    _, shares, common, precision = _pooled(group)
    return _p_value(_form(common, precision), 2, shares, group)


def p_of_difference(group: Sequence[Wave]) -> Array:
    """Against one wave in all these conditions."""
    weights, shares, common, _ = _pooled(group)
    misfit = sum(
        _form(wave.coefficients - common, weight)
        for wave, weight in zip(group, weights, strict=True)
    )
    return _p_value(np.asarray(misfit), 2 * (len(group) - 1), np.eye(2) - shares, group)


def _pooled(group: Sequence[Wave]) -> tuple[Array, Array, Array, Array]:
    weights = np.linalg.inv([wave.covariance for wave in group])
    precision = weights.sum(axis=0)
    shares = np.linalg.solve(precision, weights)
    common = np.einsum("crij,crj->ri", shares, [wave.coefficients for wave in group])
    return weights, shares, common, precision


def _form(vectors: Array, matrices: Array) -> Array:
    return np.einsum("ri,rij,rj->r", vectors, matrices, vectors)


def _p_value(wald: Array, terms: int, shares: Array, group: Sequence[Wave]) -> Array:
    """A scaled F with the statistic's mean and variance, to first order in 1 / freedom.

    `shares` say how far each condition's estimated variance moves the statistic.
    """
    freedom = np.array([wave.freedom for wave in group])
    square_traces = (np.einsum("crij,crji->cr", shares, shares) / freedom).sum(axis=0)
    squared_traces = (np.einsum("crii->cr", shares) ** 2 / freedom).sum(axis=0)
    effective = terms * (terms + 2) / (squared_traces + 2 * square_traces)
    return fdtrc(terms, effective, wald / (terms + 2 * square_traces - 2 * terms / effective))
