"""The shift of phase and the ratio of amplitude that the rhythmic features have in common."""

from collections.abc import Sequence
from math import tau
from typing import NamedTuple

import numpy as np

from circakit.rhythms.differences.effects import quantile
from circakit.rhythms.differences.hypotheses import all_equal, pooled
from circakit.rhythms.differences.waves import Series, Wave
from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values
from circakit.stats.sandwich import Pulls, Units, scatter

FEWEST_FEATURES, CLEAR_P, CLEAR_Q = 3, 0.001, 0.05
# A condition with less than this share of the other's amplitude has no phase worth a shift.
LEAST_RATIO = 0.01


class Overall(NamedTuple):
    """One condition against the reference, with 90% intervals. Positive is later."""

    features: int
    peak_shift_h: float = np.nan
    peak_shift_low_h: float = np.nan
    peak_shift_high_h: float = np.nan
    amplitude_ratio: float = np.nan
    amplitude_ratio_low: float = np.nan
    amplitude_ratio_high: float = np.nan


def overall(pair: Sequence[Series], waves: Sequence[Wave]) -> Overall:
    """Genes rise and fall together, so the errors come from how each sample moves the whole.

    With subjects, they come from how each subject does.
    """
    rows, weights = _rhythmic(waves)
    if len(rows) < FEWEST_FEATURES:
        return Overall(len(rows))
    samples = np.cumsum([0, *(len(own.times) for own in pair)])
    fits = [
        own.rows(rows).fit(units=own.subjects or Units(np.arange(start, end), samples[-1]))
        for own, start, end in zip(pair, samples, samples[1:], strict=False)
    ]
    before, after = (fit.wave @ [1, 1j] for fit in fits)
    product = weights @ (after * before.conj())
    # Noise adds to the square of an amplitude.
    powers = np.array([weights @ (fit.amplitude**2 - _noise(fit)) for fit in fits])
    powers = np.maximum(powers, LEAST_RATIO**2 * np.abs(powers).max())

    turning = [1j * after * abs(product) / product, 1j * before * product / abs(product)]
    turn = _reach(fits, [weights * own for own in turning]) / abs(product)
    turn = np.arcsin(turn) if turn < 1 else np.pi
    shift = (np.angle(product) + np.array([0, -turn, turn])) * pair[0].period / tau
    # The interval is that of the ratio's square, which stays sound as a rhythm fades to nothing.
    flip = int(powers[1] > powers[0])
    square = powers[1 - flip] / powers[flip]
    factors = [square, 1][:: 1 - 2 * flip]
    gradients = [2 * weights * factors[0] * before, 2 * weights * factors[1] * after]
    margin = _reach(fits, gradients) / powers[flip]
    ratio = np.sqrt(np.maximum(square + np.array([0, -margin, margin]), LEAST_RATIO**2))
    return Overall(len(rows), *shift, *(1 / ratio[[0, 2, 1]] if flip else ratio))


def _rhythmic(waves: Sequence[Wave]) -> tuple[Array, Array]:
    """The clear rhythms, and weights under which no large one outvotes the rest.

    They are chosen by the pooled wave, which favours neither condition. The second is first turned
    back by the common shift, or opposite waves would cancel.
    """
    first, other = waves
    noise = np.trace(first.wave_covariance + other.wave_covariance, axis1=1, axis2=2)
    products = (other.wave @ [1, 1j]) * (first.wave @ [1, -1j])
    angle = np.angle((products / (10 * noise + first.amplitude**2 + other.amplitude**2)).sum())
    back = np.eye(3)
    back[1:, 1:] = [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    turned = other._replace(
        coefficients=other.coefficients @ back.T,
        covariance=back @ other.covariance @ back.T,
        shared=back @ other.shared,
    )
    common = pooled([first, turned])
    rows = np.flatnonzero((common.p_value < CLEAR_P) & (q_values(common.p_value) < CLEAR_Q))
    sizes = (common.wave[rows] ** 2).sum(axis=1)
    return rows, 1 / (sizes + 10 * noise[rows] + (np.median(sizes) if rows.size else 0))


def _noise(fit: Wave) -> Array:
    assert fit.pulls
    return (fit.pulls.unbiased[:, 1:3] ** 2).sum(axis=(1, 2))


def _reach(fits: Sequence[Wave], gradients: Sequence[Array]) -> float:
    """Of the second's sum over the rows, less the first's. Gradients are cosine + i sine."""
    summed = []
    for fit, own in zip(fits, gradients, strict=True):
        assert fit.pulls
        pulls = fit.pulls.along(np.column_stack([np.zeros(len(own)), own.real, own.imag]))
        summed.append(Pulls(*(each.sum(axis=0, keepdims=True) for each in pulls)))
    found = scatter(summed, all_equal(2))
    return float((quantile(found.df) * np.sqrt(2 * found.variance))[0])
