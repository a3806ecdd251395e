"""Changes of amplitude, peak and mesor: for each, its size with a 90% interval, and a test."""

from collections.abc import Sequence
from math import tau
from typing import NamedTuple

import numpy as np

from circakit.rhythms.compare.cosinor_fit import MESOR, CosinorFit, Quantity
from circakit.rhythms.compare.pooled import pool_waves
from circakit.rhythms.compare.significance import equal_quantity_p_values, margin_of_error
from circakit.rhythms.compare.wald import residual_variances
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference

# Two rhythms are equivalent if the intervals rule out this ratio of amplitudes, either way,
EQUIVALENT_RATIO = 2
# and a shift of this share of a cycle.
EQUIVALENT_SHIFT = 1 / 8


class Interval(NamedTuple):
    """An estimate for each row, with the ends of its 90% interval."""

    value: Array
    low: Array
    high: Array


class EffectSizes(NamedTuple):
    """One condition's estimates less the reference's."""

    amplitude: Interval
    peak: Interval  # In hours. Positive is later.
    mesor: Interval
    equivalent: Array  # (rows,) Whether the intervals rule out a large change of amplitude or peak.


def effect_sizes(reference: CosinorFit, other: CosinorFit, period: float) -> EffectSizes:
    """Estimate each row's change from the reference, and say whether it is surely small.

    An amplitude's interval is lopsided. So for amplitude and peak, each condition gets its own
    margins, and the two are joined in quadrature (Zou and Donner 2008).
    """
    pair = [reference, other]
    amplitudes = np.array([fit.amplitude for fit in pair]) + 1e-150
    below, above = _amplitude_margins(pair, amplitudes)
    change = amplitudes[1] - amplitudes[0]
    amplitude = Interval(
        change, change - np.hypot(below[1], above[0]), change + np.hypot(above[1], below[0])
    )

    shift = circular_difference(other.angle, reference.angle, tau) * period / tau
    shift_margin = _angle_margin(pair, amplitudes) * period / tau
    peak = Interval(shift, shift - shift_margin, shift + shift_margin)

    mesors = [fit.coefficient(MESOR) for fit in pair]
    rise = mesors[1].value - mesors[0].value
    rise_margin = margin_of_error(pair, mesors)
    mesor = Interval(rise, rise - rise_margin, rise + rise_margin)

    # For each condition: the upper margin of its amplitude less twice the other's.
    doubling_margins = np.hypot(above, EQUIVALENT_RATIO * below[::-1])
    not_doubled = (amplitudes + doubling_margins < EQUIVALENT_RATIO * amplitudes[::-1]).all(axis=0)
    not_shifted = np.abs(shift) + shift_margin < EQUIVALENT_SHIFT * period
    return EffectSizes(amplitude, peak, mesor, equivalent=not_doubled & not_shifted)


def amplitude_p_values(fits: Sequence[CosinorFit]) -> Array:
    """Test each row against equal amplitudes in every condition, whatever the peaks."""
    # Noise adds to a squared amplitude, so a noisier condition would seem to have more. What it has
    # beyond the least noisy one is taken off.
    variances = residual_variances(fits, [fit.tangential() for fit in fits])
    biases = 2 * (variances - variances.min(axis=0))
    amplitudes = [
        Quantity(np.sqrt(np.maximum(fit.amplitude**2 - bias, 0)), fit.radial().gradient)
        for fit, bias in zip(fits, biases, strict=True)
    ]
    return equal_quantity_p_values(fits, amplitudes)


def peak_p_values(fits: Sequence[CosinorFit]) -> Array:
    """Test each row against equal peaks in every condition, whatever the amplitudes.

    It takes two rhythms to have two peaks, so the p-value is never under the second smallest of
    the conditions' p-values against a wave of 0.
    """
    angles = np.array([fit.angle for fit in fits])
    amplitudes = np.array([fit.amplitude for fit in fits])
    amplitudes = np.maximum(amplitudes, 1e-4 * amplitudes.max(axis=0) + 1e-100)
    tangentials = [fit.tangential() for fit in fits]

    # The common peak is the angles' precision-weighted mean, taken about the most precise of them.
    precisions = amplitudes**2 / residual_variances(fits, tangentials)
    origin = np.take_along_axis(angles, precisions.argmax(axis=0)[None], axis=0)
    angles = circular_difference(angles, origin, tau)
    common_angle = np.average(angles, axis=0, weights=precisions)

    # What is tested is each wave's distance from the ray of that peak, as a share of its amplitude.
    sines = np.sin(np.clip(angles - common_angle, -tau / 4, tau / 4))
    distances = [
        Quantity(sine, tangential.gradient / amplitude[:, None])
        for sine, tangential, amplitude in zip(sines, tangentials, amplitudes, strict=True)
    ]
    second_smallest = np.sort([pool_waves([fit]).p_value for fit in fits], axis=0)[1]
    return np.maximum(equal_quantity_p_values(fits, distances), second_smallest)


def mesor_p_values(fits: Sequence[CosinorFit]) -> Array:
    """Test each row against equal mesors in every condition."""
    return equal_quantity_p_values(fits, [fit.coefficient(MESOR) for fit in fits])


def _amplitude_margins(pair: Sequence[CosinorFit], amplitudes: Array) -> tuple[Array, Array]:
    """Give how far each true amplitude may lie below its estimate, and above: each (2, rows)."""
    above = _split_margin(pair, [fit.radial() for fit in pair])
    # Tangential noise only ever adds to an amplitude, which matters where there is little or none.
    tangential_error = np.sqrt(residual_variances(pair, [fit.tangential() for fit in pair]))
    lowest_squared = np.maximum(amplitudes - above, 0) ** 2 - tangential_error**2
    below = amplitudes - np.sqrt(np.maximum(lowest_squared, 0))
    return below, above


def _angle_margin(pair: Sequence[CosinorFit], amplitudes: Array) -> Array:
    """Give the margin of error of the angle between two waves, in radians, and pi at most.

    The sine of one wave's margin is its tangential margin over its amplitude. If that reaches 1,
    its peak could be anywhere.
    """
    # The gradients are relative to the smaller amplitude, so that one near 0 cannot overflow them.
    smaller = amplitudes.min(axis=0)
    tangentials = []
    for fit, amplitude in zip(pair, amplitudes, strict=True):
        value, gradient = fit.tangential()
        tangentials.append(Quantity(value, gradient * (smaller / amplitude)[:, None]))
    sines = _split_margin(pair, tangentials) / smaller
    margins = np.where(sines < 1, np.arcsin(np.minimum(sines, 1)), np.pi)
    return np.minimum(np.hypot(*margins), np.pi)


def _split_margin(pair: Sequence[CosinorFit], quantities: Sequence[Quantity]) -> Array:
    """Split a difference's margin of error between its conditions, (2, rows), in quadrature."""
    variances = residual_variances(pair, quantities)
    return margin_of_error(pair, quantities) * np.sqrt(variances / variances.sum(axis=0))
