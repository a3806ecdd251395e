"""The shift of phase and the ratio of amplitude that the rhythmic features have in common."""

from collections.abc import Sequence
from math import tau
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from circakit.rhythms.compare.effects import quantile
from circakit.rhythms.compare.hypotheses import all_equal, pooled
from circakit.rhythms.compare.waves import ConditionModel, CosinorFit, drift_terms
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import orthonormal_basis, residualise
from circakit.stats.multiple_testing import q_values
from circakit.stats.sandwich import ClusterInfluence, Clusters, cluster_robust_variance

FEWEST_FEATURES, CLEAR_P, CLEAR_Q = 3, 0.001, 0.05
# A condition with less than this share of the other's amplitude has no phase worth a shift.
LEAST_RATIO = 0.01
# The rows and the ratio of their amplitudes are found in turn, this many times.
CHOICES = 3


class Overall(NamedTuple):
    """One condition against the reference, with 90% intervals. Positive is later."""

    features: int
    peak_shift_h: float = np.nan
    peak_shift_low_h: float = np.nan
    peak_shift_high_h: float = np.nan
    amplitude_ratio: float = np.nan
    amplitude_ratio_low: float = np.nan
    amplitude_ratio_high: float = np.nan


def overall(pair: Sequence[ConditionModel], waves: Sequence[CosinorFit]) -> Overall:
    """Genes rise and fall together, so the errors come from how each sample moves the whole.

    With subjects, they come from how each subject does.
    """
    rows, weights = _rhythmic(waves)
    if len(rows) < FEWEST_FEATURES:
        return Overall(len(rows))
    samples = np.cumsum([0, *(len(own.times) for own in pair)])
    fits = [
        _with_pulls(own.rows(rows), own.subjects or Clusters(np.arange(start, end), samples[-1]))
        for own, start, end in zip(pair, samples, samples[1:], strict=False)
    ]
    before, after = (fit.wave @ [1, 1j] for fit in fits)
    product = weights @ (after * before.conj())
    powers = _powers(fits, list(map(_noise, fits)), weights)
    ratio = np.sqrt(_power_ratio(fits, powers, [2 * weights * before, 2 * weights * after]))

    turning = [1j * after * abs(product) / product, 1j * before * product / abs(product)]
    turn = _reach(fits, [weights * own for own in turning]) / abs(product)
    # It takes two rhythms to have a shift.
    both = ratio[1] > 1.001 * LEAST_RATIO and ratio[2] < 0.999 / LEAST_RATIO
    turn = np.arcsin(turn) if turn < 1 and both else np.pi
    shift = (np.angle(product) + np.array([0, -turn, turn])) * pair[0].period / tau
    return Overall(len(rows), *shift, *ratio)


def _powers(waves: Sequence[CosinorFit], noises: Sequence[Array], weights: Array) -> Array:
    """Each condition's sum of squared amplitudes, less what noise adds to them."""
    powers = [
        weights @ (own.amplitude**2 - noise) for own, noise in zip(waves, noises, strict=True)
    ]
    return np.maximum(powers, LEAST_RATIO**2 * np.abs(powers).max())


def _with_pulls(series: ConditionModel, units: Clusters) -> CosinorFit:
    """Where noise is shared between samples, each one's own residual shows too little of it."""
    fit, correlation = series.fit(units=units), series.model.correlation
    if correlation is None:
        return fit
    assert fit.pulls
    others = orthonormal_basis(
        np.vstack([series.model.fixed, drift_terms(series.times, series.period)])
    )
    wave = orthonormal_basis(residualise(cosine_design(series.times, series.period), others))
    variances, samples = correlation.variances(np.vstack([wave, others])), len(series.times)
    left = (samples - variances.sum()) / (samples - len(variances))
    widening = np.sqrt(max(variances[: len(wave)].mean() / left, 1))
    return fit._replace(pulls=fit.pulls._replace(errors=widening * fit.pulls.errors))


def _power_ratio(fits: Sequence[CosinorFit], powers: Array, gradients: Sequence[Array]) -> Array:
    """With Fieller's interval: each r for which the second, less r times the first, may be 0.

    Unlike the delta method's, it counts the errors of both in full, however far apart they fall.
    """

    def excess(log_ratio: float) -> float:
        ratio = np.exp(log_ratio)
        reach = _reach(fits, [ratio * gradients[0], gradients[1]])
        return float(abs(powers[1] - ratio * powers[0]) - reach)

    found = np.log(powers[1] / powers[0])
    if excess(found) >= 0:  # There is no noise.
        return np.exp(np.full(3, found))
    ends = [
        brentq(excess, found, limit, xtol=1e-5) if excess(limit) > 0 else limit
        for limit in 2 * np.log([LEAST_RATIO, 1 / LEAST_RATIO])
    ]
    return np.exp([found, *ends])


def _rhythmic(waves: Sequence[CosinorFit]) -> tuple[Array, Array]:
    """The clear rhythms, and weights under which no large one outvotes the rest.

    They are chosen by the pooled wave, once the conditions are brought to one phase and one size.
    That wave is independent of what the common change leaves, so the choice favours neither. With
    sizes left unequal, it would pick the rows where the weaker one's noise mimics the stronger.
    """
    first, other = waves
    noises = np.array([np.trace(own.wave_covariance, axis1=1, axis2=2) for own in waves])
    noise, products = noises.sum(axis=0), (other.wave @ [1, 1j]) * (first.wave @ [1, -1j])
    angle = np.angle((products / (10 * noise + first.amplitude**2 + other.amplitude**2)).sum())
    gains = np.ones(2)
    for _ in range(CHOICES):
        common = pooled([_turned(first, 0, gains[0]), _turned(other, angle, gains[1])])
        rows = np.flatnonzero((common.p_value < CLEAR_P) & (q_values(common.p_value) < CLEAR_Q))
        if len(rows) < FEWEST_FEATURES:
            return rows, np.ones(len(rows))
        sizes = (common.wave[rows] ** 2).sum(axis=1)
        weights = 1 / (sizes + 10 * noise[rows] + np.median(sizes))
        powers = _powers([own.rows(rows) for own in waves], list(noises[:, rows]), weights)
        gains = np.sqrt(powers.max() / powers)
    return rows, weights


def _turned(wave: CosinorFit, angle: float, gain: float) -> CosinorFit:
    """Back by this angle, and larger by this gain."""
    back = np.eye(3)
    back[1:, 1:] = gain * np.array(
        [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    )
    return wave._replace(
        coefficients=wave.coefficients @ back.T,
        covariance=back @ wave.covariance @ back.T,
        shared=back @ wave.shared,
    )


def _noise(fit: CosinorFit) -> Array:
    assert fit.pulls
    return (fit.pulls.unbiased[:, 1:3] ** 2).sum(axis=(1, 2))


def _reach(fits: Sequence[CosinorFit], gradients: Sequence[Array]) -> float:
    """Of the second's sum over the rows, less the first's. Gradients are cosine + i sine."""
    summed = []
    for fit, own in zip(fits, gradients, strict=True):
        assert fit.pulls
        pulls = fit.pulls.along(np.column_stack([np.zeros(len(own)), own.real, own.imag]))
        summed.append(ClusterInfluence(*(each.sum(axis=0, keepdims=True) for each in pulls)))
    found = cluster_robust_variance(summed, all_equal(2))
    return float((quantile(found.df) * np.sqrt(2 * found.variance))[0])
