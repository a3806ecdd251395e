"""A cosine for each condition, and Welch's tests of them: conditions may differ in their noise."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from circakit.rhythms.fits import Periods
from circakit.rhythms.model import Known, learn_noise, plain_model
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.variances import variance_prior


class Wave(NamedTuple):
    """One condition's rows. The mesor is the level at the middle of its span."""

    coefficients: Array  # Of the cosine and the sine.
    covariance: Array
    mesor: Array
    mesor_variance: Array
    slope: Array
    df: Array


def fit_waves(conditions: Sequence[tuple[Array, Array, Known]], period: float) -> list[Wave]:
    """Each condition is values, times and what is known of its samples.

    Each has its own noise and covariates' effects, and its own drift if it spans a cycle.
    """
    levels, fits, sizes = [], [], []
    for values, times, known in conditions:
        level, plain = np.nanmean(values, axis=1), plain_model(values, known)
        model = learn_noise(plain, level, times, Periods(period, period), known.subjects).typical
        terms = np.vstack([model.fixed[:1], regressors(times, period)])
        fits.append(replace(model, fixed=model.fixed[1:]).fit(terms))
        levels.append(level)
        sizes.append(np.nanvar(values, axis=1))
    # Rounding error about an exact fit, such as a knocked-out gene's zeros, is not a variance.
    floor, found = 1e-8 * np.max(sizes, axis=0), []
    for level, fit in zip(levels, fits, strict=True):
        own = np.where(fit.variance < floor, 0, fit.variance)
        prior = variance_prior(own, fit.df, level)
        # A gene is noisy in every condition or in none, so the conditions share the prior's weight.
        variance, df = prior._replace(df=prior.df / len(fits)).moderate(own, fit.df)
        covariance = fit.unscaled_covariance * np.maximum(variance, floor)[:, None, None]
        mesor, wave, slope = np.split(fit.coefficients, [1, 3], axis=1)
        found.append(
            Wave(
                wave,
                covariance[:, 1:3, 1:3],
                level + mesor[:, 0],
                covariance[:, 0, 0],
                slope.sum(axis=1),
                df,
            )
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
