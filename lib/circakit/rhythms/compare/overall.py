"""The shift of phase and the ratio of amplitude that the rhythmic features have in common.

With each row's wave as a complex number, z1 in the reference and z2 in the other condition:

    shift = angle of sum(w z2 conj(z1))
    ratio ** 2 = power2 / power1, where power = sum(w (|z| ** 2 - variance of z))

Genes rise and fall together, so the rows are not independent. The errors come instead from how far
each sample, or each subject, moves the whole sum: they are cluster-robust.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import tau
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from circakit.rhythms.compare.condition_model import ConditionModel, drift_terms
from circakit.rhythms.compare.cosinor_fit import WAVE, CosinorFit
from circakit.rhythms.compare.pooled import pool_waves
from circakit.rhythms.compare.significance import t_quantile
from circakit.rhythms.compare.wald import reference_contrasts
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import orthonormal_basis, residualise
from circakit.stats.multiple_testing import q_values
from circakit.stats.sandwich import ClusterInfluence, Clusters, cluster_robust_variance

# A row counts if its pooled rhythm is under both of these, and it takes this many rows.
OVERALL_ROW_P, OVERALL_ROW_Q = 0.001, 0.05
FEWEST_OVERALL_ROWS = 3
# The rows and the ratio of their amplitudes are found in turn, this many times.
SELECTION_ROUNDS = 3
# A condition with less than this share of the other's amplitude has no phase worth a shift.
LEAST_AMPLITUDE_RATIO = 0.01


class OverallChange(NamedTuple):
    """One condition against the reference, with 90% intervals. A positive shift is later."""

    features: int  # The number of rhythmic rows that it rests on.
    peak_shift_h: float = np.nan
    peak_shift_low_h: float = np.nan
    peak_shift_high_h: float = np.nan
    amplitude_ratio: float = np.nan
    amplitude_ratio_low: float = np.nan
    amplitude_ratio_high: float = np.nan


def overall_changes(models: list[ConditionModel], fits: list[CosinorFit]) -> list[OverallChange]:
    """Estimate each later condition's overall change. `fits` are of each condition separately."""
    return [
        _overall_change([models[0], model], [fits[0], fit])
        for model, fit in zip(models[1:], fits[1:], strict=True)
    ]


def _overall_change(models: list[ConditionModel], fits: list[CosinorFit]) -> OverallChange:
    """Estimate the change from the first of two conditions to the second."""
    rows, weights = _select_rhythmic_rows(fits)
    if len(rows) < FEWEST_OVERALL_ROWS:
        return OverallChange(len(rows))
    fits = [
        _fit_with_clusters(model.rows(rows), clusters)
        for model, clusters in zip(models, _clusters(models), strict=True)
    ]
    ratio, ratio_low, ratio_high = _amplitude_ratio(fits, weights)
    angle, margin = _common_angle(fits, weights)
    # It takes two rhythms to have a shift. If the ratio's interval hit a limit, one may be flat.
    if not (
        ratio_low > 1.001 * LEAST_AMPLITUDE_RATIO and ratio_high < 0.999 / LEAST_AMPLITUDE_RATIO
    ):
        margin = np.pi
    shift, shift_low, shift_high = (angle + np.array([0, -margin, margin])) * models[0].period / tau
    return OverallChange(len(rows), shift, shift_low, shift_high, ratio, ratio_low, ratio_high)


def _select_rhythmic_rows(fits: Sequence[CosinorFit]) -> tuple[Array, Array]:
    """Give the positions of the clear rhythms, and weights under which none outvotes the rest.

    They are chosen by the pooled wave, once the conditions are brought to one phase and one size.
    That wave is independent of what the common change leaves, so the choice favours neither. With
    sizes left unequal, it would pick the rows where the weaker one's noise mimics the stronger.
    """
    reference, other = fits
    variances = np.array([np.trace(fit.wave_covariance, axis1=1, axis2=2) for fit in fits])
    noise = variances.sum(axis=0)
    products = _complex_wave(other) * _complex_wave(reference).conj()
    sizes = 10 * noise + reference.amplitude**2 + other.amplitude**2
    rough_shift = np.angle((products / sizes).sum())

    gains = np.ones(2)
    for _ in range(SELECTION_ROUNDS):
        pooled = pool_waves([_align(reference, 0, gains[0]), _align(other, rough_shift, gains[1])])
        clear = (pooled.p_value < OVERALL_ROW_P) & (q_values(pooled.p_value) < OVERALL_ROW_Q)
        rows = np.flatnonzero(clear)
        if len(rows) < FEWEST_OVERALL_ROWS:
            return rows, np.ones(len(rows))
        squared_amplitudes = (pooled.wave[rows] ** 2).sum(axis=1)
        weights = 1 / (squared_amplitudes + 10 * noise[rows] + np.median(squared_amplitudes))
        powers = _powers([fit.rows(rows) for fit in fits], list(variances[:, rows]), weights)
        gains = np.sqrt(powers.max() / powers)
    return rows, weights


def _align(fit: CosinorFit, angle: float, gain: float) -> CosinorFit:
    """Turn every wave back by `angle`, and multiply it by `gain`."""
    transform = np.eye(3)
    cosine, sine = np.cos(angle), np.sin(angle)
    transform[WAVE, WAVE] = gain * np.array([[cosine, sine], [-sine, cosine]])
    return fit._replace(
        coefficients=fit.coefficients @ transform.T,
        covariance=transform @ fit.covariance @ transform.T,
        shared_errors=transform @ fit.shared_errors,
    )


def _clusters(models: Sequence[ConditionModel]) -> list[Clusters]:
    """Give two conditions' subjects; or, if they have none, make each sample a cluster."""
    first, second = models
    if first.subjects is not None and second.subjects is not None:
        return [first.subjects, second.subjects]
    n_samples = len(first.times) + len(second.times)
    labels = np.split(np.arange(n_samples), [len(first.times)])
    return [Clusters(condition_labels, n_samples) for condition_labels in labels]


def _fit_with_clusters(model: ConditionModel, clusters: Clusters) -> CosinorFit:
    """Fit a condition again, to find each cluster's influence on the waves.

    Where noise is correlated between samples, each one's own residual shows too little of it. So
    the errors are widened by the design effect: the variance of noise in the shape of a wave, over
    that of the residuals.
    """
    fit = replace(model, subjects=clusters).fit()
    correlation = model.linear.correlation
    if correlation is None:
        return fit
    times, period = model.times, model.period
    others = orthonormal_basis(np.vstack([model.linear.fixed, drift_terms(times, period)]))
    wave_terms = orthonormal_basis(residualise(cosine_design(times, period), others))
    variances = correlation.variances(np.vstack([wave_terms, others]))
    residual_variance = (len(times) - variances.sum()) / (len(times) - len(variances))
    design_effect = max(variances[: len(wave_terms)].mean() / residual_variance, 1)
    influence = _influence(fit)
    widened = influence._replace(errors=np.sqrt(design_effect) * influence.errors)
    return fit._replace(influence=widened)


def _amplitude_ratio(fits: Sequence[CosinorFit], weights: Array) -> Array:
    """Give the second condition's amplitude over the first's, and the ends of its interval.

    The interval is Fieller's (1954): each r for which power2 - r * power1 may be 0. Unlike the
    delta method's, it counts the errors of both in full, however far apart they fall.
    """
    variances = [(_influence(fit).unbiased_errors[:, WAVE] ** 2).sum(axis=(1, 2)) for fit in fits]
    powers = _powers(fits, variances, weights)
    first, second = (_influence_on_sum(fit, 2 * weights * _complex_wave(fit)) for fit in fits)

    def excess_over_margin(log_ratio: float) -> float:
        ratio = np.exp(log_ratio)
        margin = _margin_of_difference(first.times(ratio), second)
        return float(abs(powers[1] - ratio * powers[0]) - margin)

    estimate = np.log(powers[1] / powers[0])
    if excess_over_margin(estimate) >= 0:  # There is no noise.
        return np.sqrt(np.exp(np.full(3, estimate)))
    ends = []
    for limit in 2 * np.log([LEAST_AMPLITUDE_RATIO, 1 / LEAST_AMPLITUDE_RATIO]):
        if excess_over_margin(limit) > 0:
            ends.append(brentq(excess_over_margin, estimate, limit, xtol=1e-5))
        else:
            ends.append(limit)
    return np.sqrt(np.exp([estimate, *ends]))


def _common_angle(fits: Sequence[CosinorFit], weights: Array) -> tuple[float, float]:
    """Give the angle from the first condition's waves to the second's, and its margin of error."""
    before, after = map(_complex_wave, fits)
    product = weights @ (after * before.conj())
    # These are the directions in which an error in each condition's waves turns the product.
    first = _influence_on_sum(fits[0], weights * 1j * after * abs(product) / product)
    second = _influence_on_sum(fits[1], weights * 1j * before * product / abs(product))
    sine = _margin_of_difference(first, second) / abs(product)
    return np.angle(product), np.arcsin(sine) if sine < 1 else np.pi


def _powers(fits: Sequence[CosinorFit], variances: Sequence[Array], weights: Array) -> Array:
    """Give each condition's weighted sum of squared amplitudes, less what noise adds to them."""
    powers = [
        weights @ (fit.amplitude**2 - variance)
        for fit, variance in zip(fits, variances, strict=True)
    ]
    return np.maximum(powers, LEAST_AMPLITUDE_RATIO**2 * np.abs(powers).max())


def _influence_on_sum(fit: CosinorFit, gradient: Array) -> ClusterInfluence:
    """Give each cluster's influence on a sum over the rows, as (1, clusters).

    The sum's `gradient` in the rows' waves is complex, (rows,).
    """
    by_term = np.column_stack([np.zeros(len(gradient)), gradient.real, gradient.imag])
    by_row = _influence(fit).project(by_term)
    return ClusterInfluence(*(array.sum(axis=0, keepdims=True) for array in by_row))


def _margin_of_difference(first: ClusterInfluence, second: ClusterInfluence) -> float:
    """Give the margin of error of the difference between two conditions' sums."""
    scatter = cluster_robust_variance([first, second], reference_contrasts(2))
    # That variance is of the contrast of length 1, which is the difference over the root of 2.
    return float((t_quantile(scatter.df) * np.sqrt(2 * scatter.variance))[0])


def _complex_wave(fit: CosinorFit) -> Array:
    return fit.wave @ [1, 1j]


def _influence(fit: CosinorFit) -> ClusterInfluence:
    assert fit.influence is not None  # `_fit_with_clusters` always gives it.
    return fit.influence
