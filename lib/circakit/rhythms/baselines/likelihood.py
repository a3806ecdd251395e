"""Exact maximum-likelihood autoregression for many short series at once."""

import numpy as np

from circakit.rhythms.baselines.autoregression import extend
from circakit.stats.arrays import Array

# Only the spectrum's peaks are used, so these trade the last digits of the fit for time.
ITERATIONS = 40
TOLERANCE = 1e-4
# The damping eases after a step that gains, and tightens faster after one that loses.
EASING, TIGHTENING = 0.4, 5
# Past this, tanh is within 1e-6 of a unit root and has no slope left to follow.
LARGEST_ANGLE = 8


def maximum_likelihood(series: Array, order: int) -> Array:
    """Levenberg-Marquardt from white noise, on reflection coefficients that tanh keeps stable."""
    n = series.shape[1]
    centred = series - series.mean(axis=1, keepdims=True)
    centred /= np.maximum(centred.std(axis=1, keepdims=True), 1e-150)
    ones = np.ones_like(centred)
    forms = np.stack(
        [_form(a, b, order) for a, b in [(centred, centred), (centred, ones), (ones, ones)]], axis=1
    )
    angles, damping = np.zeros((len(series), order)), np.ones(len(series))
    active = np.arange(len(series))
    for _ in range(ITERATIONS):
        now, own = angles[active], forms[active]
        cost, squares, form = _cost(now, own, n)
        gradient, curvature = _slopes(now, form, squares, n)
        curvature += damping[active, None, None] * np.eye(order)
        step = np.linalg.solve(curvature, gradient[:, :, None])[:, :, 0]
        trial = np.clip(now - np.clip(step, -1, 1), -LARGEST_ANGLE, LARGEST_ANGLE)
        gain = cost - _cost(trial, own, n)[0]
        angles[active[gain > 0]] = trial[gain > 0]
        damping[active] *= np.where(gain > 0, EASING, TIGHTENING)
        active = active[np.abs(gain) > TOLERANCE]
    return -_polynomial(np.tanh(angles))[:, 1:]


def _form(x: Array, y: Array, order: int) -> Array:
    """Q such that a'Qa is the exact weighted sum of squares, for the polynomial a."""
    n = x.shape[1]
    form = np.empty((len(x), order + 1, order + 1))
    for lag in range(order + 1):
        products = (x[:, lag:] * y[:, : n - lag] + y[:, lag:] * x[:, : n - lag]) / 2
        running = np.pad(products.cumsum(axis=1), ((0, 0), (1, 0)))
        i = np.arange(order + 1 - lag)
        form[:, i, i + lag] = form[:, i + lag, i] = running[:, n - lag - i] - running[:, i]
    return form


def _polynomial(reflections: Array) -> Array:
    coefficients = reflections[:, :0]
    for reflection in reflections.T:
        coefficients = extend(coefficients, reflection)
    return np.hstack([np.ones((len(reflections), 1)), -coefficients])


def _cost(angles: Array, forms: Array, n: int) -> tuple[Array, Array, Array]:
    """-2 log-likelihood, with the mean and the variance at their best values."""
    a = _polynomial(np.tanh(angles))
    _, cross, constant = ((forms @ a[:, None, :, None])[..., 0] @ a[:, :, None])[..., 0].T
    mean = (cross / np.maximum(constant, 1e-30))[:, None, None]
    form = forms[:, 0] - 2 * mean * forms[:, 1] + mean**2 * forms[:, 2]
    squares = np.maximum((a[:, None] @ form @ a[:, :, None])[:, 0, 0], 1e-30)
    lags = np.arange(1, angles.shape[1] + 1)
    return n * np.log(squares) + 2 * np.log(np.cosh(angles)) @ lags, squares, form


def _slopes(angles: Array, form: Array, squares: Array, n: int) -> tuple[Array, Array]:
    """The gradient and the Gauss-Newton curvature. The polynomial is linear in each reflection."""
    reflections, lags = np.tanh(angles), np.arange(1, angles.shape[1] + 1)
    a, unit = _polynomial(reflections), np.eye(len(lags))
    jacobian = np.stack([_polynomial(reflections + each) - a for each in unit], axis=1)
    jacobian *= (1 - reflections**2)[:, :, None]
    weighted = 2 * n / squares[:, None, None] * (jacobian @ form)
    gradient = (weighted @ a[:, :, None])[:, :, 0] + 2 * lags * reflections
    penalty = (2 * lags * (1 - reflections**2))[:, :, None] * unit
    return gradient, weighted @ jacobian.transpose(0, 2, 1) + penalty
