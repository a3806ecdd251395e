"""Autoregressive models of many series at once, and the peaks of their spectra."""

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design


def yule_walker(series: Array, order: int) -> Array:
    """Coefficients from the sample autocovariances, by the Levinson recursion."""
    centred = series - series.mean(axis=1, keepdims=True)
    covariances = _lagged_products(centred, order)
    coefficients, variance = np.empty((len(series), 0)), covariances[:, 0]
    for lag in range(1, order + 1):
        predicted = (coefficients * covariances[:, lag - 1 : 0 : -1]).sum(axis=1)
        reflection = _ratio(covariances[:, lag] - predicted, variance)
        coefficients, variance = extend(coefficients, reflection), variance * (1 - reflection**2)
    return coefficients


def burg(series: Array, order: int) -> Array:
    """Coefficients that minimise the forward and backward prediction errors together."""
    forward = backward = series - series.mean(axis=1, keepdims=True)
    coefficients = np.empty((len(series), 0))
    for _ in range(order):
        forward, backward = forward[:, 1:], backward[:, :-1]
        energy = (forward**2 + backward**2).sum(axis=1)
        reflection = _ratio(2 * (forward * backward).sum(axis=1), energy)
        coefficients, k = extend(coefficients, reflection), reflection[:, None]
        forward, backward = forward - k * backward, backward - k * forward
    return coefficients


def spectral_peaks(coefficients: Array, frequencies: Array) -> Array:
    """Whether each frequency (cycles a step) but the first and last is a strict local maximum."""
    waves = cosine_design(frequencies, 1, coefficients.shape[1])
    inverse = (1 - coefficients @ waves[0::2]) ** 2 + (coefficients @ waves[1::2]) ** 2
    return (inverse[:, 1:-1] < inverse[:, :-2]) & (inverse[:, 1:-1] < inverse[:, 2:])


def _lagged_products(series: Array, most: int) -> Array:
    n = series.shape[1]
    return np.column_stack(
        [(series[:, lag:] * series[:, : n - lag]).sum(axis=1) for lag in range(most + 1)]
    )


def extend(coefficients: Array, reflection: Array) -> Array:
    """The Levinson step to the next order."""
    k = reflection[:, None]
    return np.hstack([coefficients - k * coefficients[:, ::-1], k])


def _ratio(top: Array, bottom: Array) -> Array:
    return top / np.where(bottom > 0, bottom, np.inf)
