"""Autoregressive (AR) models of many series at once, and the peaks of their spectra.

`series` is (rows, times), evenly spaced and complete. Coefficients are (rows, order).
"""

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design


def yule_walker(series: Array, order: int) -> Array:
    """Estimate AR coefficients from the sample autocovariances, by the Levinson recursion."""
    centred = series - series.mean(axis=1, keepdims=True)
    covariances = _lagged_products(centred, order)
    coefficients = np.empty((len(series), 0))
    variance = covariances[:, 0]
    for lag in range(1, order + 1):
        predicted = (coefficients * covariances[:, lag - 1 : 0 : -1]).sum(axis=1)
        reflection = _divide_or_zero(covariances[:, lag] - predicted, variance)
        coefficients = levinson_step(coefficients, reflection)
        variance = variance * (1 - reflection**2)
    return coefficients


def burg(series: Array, order: int) -> Array:
    """Estimate AR coefficients by Burg's method: least forward and backward prediction error."""
    forward = backward = series - series.mean(axis=1, keepdims=True)
    coefficients = np.empty((len(series), 0))
    for _ in range(order):
        forward, backward = forward[:, 1:], backward[:, :-1]
        energy = (forward**2 + backward**2).sum(axis=1)
        reflection = _divide_or_zero(2 * (forward * backward).sum(axis=1), energy)
        coefficients = levinson_step(coefficients, reflection)
        k = reflection[:, None]
        forward, backward = forward - k * backward, backward - k * forward
    return coefficients


def spectral_peaks(coefficients: Array, frequencies: Array) -> Array:
    """Mark the strict local maxima of each row's AR spectrum: (rows, frequencies - 2).

    `frequencies` are in cycles per step. The first and the last serve only as neighbours.
    """
    waves = cosine_design(frequencies, 1, harmonics=coefficients.shape[1])
    cosines, sines = waves[0::2], waves[1::2]
    inverse_power = (1 - coefficients @ cosines) ** 2 + (coefficients @ sines) ** 2
    inner = inverse_power[:, 1:-1]
    return (inner < inverse_power[:, :-2]) & (inner < inverse_power[:, 2:])


def levinson_step(coefficients: Array, reflection: Array) -> Array:
    """Extend AR coefficients by one order, given the next reflection coefficient (rows,)."""
    k = reflection[:, None]
    return np.hstack([coefficients - k * coefficients[:, ::-1], k])


def _lagged_products(series: Array, longest_lag: int) -> Array:
    """Sum the products of each row with itself, at every lag from 0: (rows, longest_lag + 1)."""
    n = series.shape[1]
    return np.column_stack(
        [(series[:, lag:] * series[:, : n - lag]).sum(axis=1) for lag in range(longest_lag + 1)]
    )


def _divide_or_zero(numerator: Array, denominator: Array) -> Array:
    return numerator / np.where(denominator > 0, denominator, np.inf)
