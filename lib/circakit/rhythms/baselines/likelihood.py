"""Exact maximum-likelihood autoregression for many short series at once.

The parameters are the inverse tanh of the reflection coefficients (partial autocorrelations), so
that any values give a stationary model. The AR polynomial is a = (1, -coefficients).
"""

import numpy as np

from circakit.rhythms.baselines.autoregression import levinson_step
from circakit.stats.arrays import Array

# Only the spectrum's peaks are used, so these trade the last digits of the fit for time.
AR_FIT_ITERATIONS = 40
AR_FIT_TOLERANCE = 1e-4
# The damping eases after a step that gains, and tightens faster after one that loses.
DAMPING_AFTER_GAIN, DAMPING_AFTER_LOSS = 0.4, 5
# Past this, tanh is within 1e-6 of a unit root and has no slope left to follow.
LARGEST_AR_PARAMETER = 8


def maximum_likelihood(series: Array, order: int) -> Array:
    """Estimate AR coefficients (rows, order) of `series` (rows, times) by maximum likelihood.

    The search is by Levenberg-Marquardt, and starts from white noise.
    """
    n_rows, n_times = series.shape
    centred = series - series.mean(axis=1, keepdims=True)
    centred /= np.maximum(centred.std(axis=1, keepdims=True), 1e-150)
    # From these three, `_deviance` builds the quadratic form of the series less any mean.
    ones = np.ones_like(centred)
    pairs = [(centred, centred), (centred, ones), (ones, ones)]
    forms = np.stack([_quadratic_form(x, y, order) for x, y in pairs], axis=1)

    parameters = np.zeros((n_rows, order))
    damping = np.ones(n_rows)
    active = np.arange(n_rows)  # The rows that have not converged.
    for _ in range(AR_FIT_ITERATIONS):
        current, active_forms = parameters[active], forms[active]
        deviance, rss, form = _deviance(current, active_forms, n_times)
        gradient, curvature = _gradient_and_curvature(current, form, rss, n_times)
        curvature += damping[active, None, None] * np.eye(order)
        step = np.linalg.solve(curvature, gradient[:, :, None])[:, :, 0]
        trial = np.clip(current - np.clip(step, -1, 1), -LARGEST_AR_PARAMETER, LARGEST_AR_PARAMETER)
        trial_deviance, _, _ = _deviance(trial, active_forms, n_times)
        gain = deviance - trial_deviance
        parameters[active[gain > 0]] = trial[gain > 0]
        damping[active] *= np.where(gain > 0, DAMPING_AFTER_GAIN, DAMPING_AFTER_LOSS)
        active = active[np.abs(gain) > AR_FIT_TOLERANCE]
    return -_polynomial(np.tanh(parameters))[:, 1:]


def _quadratic_form(x: Array, y: Array, order: int) -> Array:
    """Return Q, (rows, order + 1, order + 1), for which a'Qa is x' inv(V) y.

    V is the covariance of the AR model whose polynomial is a, with innovations of variance 1.
    """
    n = x.shape[1]
    form = np.empty((len(x), order + 1, order + 1))
    for lag in range(order + 1):
        products = (x[:, lag:] * y[:, : n - lag] + y[:, lag:] * x[:, : n - lag]) / 2
        running = np.pad(products.cumsum(axis=1), ((0, 0), (1, 0)))
        i = np.arange(order + 1 - lag)
        form[:, i, i + lag] = form[:, i + lag, i] = running[:, n - lag - i] - running[:, i]
    return form


def _polynomial(reflections: Array) -> Array:
    """Turn reflection coefficients (rows, order) into AR polynomials (rows, order + 1)."""
    coefficients = reflections[:, :0]
    for reflection in reflections.T:
        coefficients = levinson_step(coefficients, reflection)
    return np.hstack([np.ones((len(reflections), 1)), -coefficients])


def _deviance(parameters: Array, forms: Array, n_times: int) -> tuple[Array, Array, Array]:
    """Return -2 log likelihood, with the mean and the variance at their best values.

    The sum of squares and the quadratic form at that mean are returned with it.
    """
    a = _polynomial(np.tanh(parameters))
    forms_times_a = (forms @ a[:, None, :, None])[..., 0]
    _, series_by_ones, ones_by_ones = (forms_times_a @ a[:, :, None])[..., 0].T
    mean = (series_by_ones / np.maximum(ones_by_ones, 1e-30))[:, None, None]
    form = forms[:, 0] - 2 * mean * forms[:, 1] + mean**2 * forms[:, 2]
    rss = np.maximum((a[:, None] @ form @ a[:, :, None])[:, 0, 0], 1e-30)
    lags = np.arange(1, parameters.shape[1] + 1)
    log_det = 2 * np.log(np.cosh(parameters)) @ lags
    return n_times * np.log(rss) + log_det, rss, form


def _gradient_and_curvature(
    parameters: Array, form: Array, rss: Array, n_times: int
) -> tuple[Array, Array]:
    """Return the deviance's gradient (rows, order), and its Gauss-Newton Hessian."""
    reflections = np.tanh(parameters)
    lags = np.arange(1, parameters.shape[1] + 1)
    identity = np.eye(len(lags))
    a = _polynomial(reflections)
    # The polynomial is linear in each reflection, so a step of 1 gives its exact derivative.
    jacobian = np.stack([_polynomial(reflections + unit) - a for unit in identity], axis=1)
    jacobian *= (1 - reflections**2)[:, :, None]
    weighted = 2 * n_times / rss[:, None, None] * (jacobian @ form)
    gradient = (weighted @ a[:, :, None])[:, :, 0] + 2 * lags * reflections
    log_det_curvature = (2 * lags * (1 - reflections**2))[:, :, None] * identity
    return gradient, weighted @ jacobian.transpose(0, 2, 1) + log_det_curvature
