"""The group LASSO (Yuan and Lin 2006), with each source's lags as a group, for all the targets."""

import numpy as np

from circakit.networks.granger import Autoregression
from circakit.stats.arrays import Array

# The AFGC paper gives no penalty. A larger one sets more false sources to zero, and shrinks the
# true ones further.
PENALTY_FACTOR = 0.5
# Coefficients are of about unit size. The cap only stops a fit that will never settle.
COEFFICIENT_TOLERANCE = 1e-9
MOST_FISTA_STEPS = 20_000


def penalties(model: Autoregression) -> Array:
    """Give each group's penalty, as (sources, targets).

    It is PENALTY_FACTOR times the size that the group's gradient has under noise alone.
    """
    group_norms = np.sqrt(np.diag(model.gram).reshape(-1, model.lags).sum(axis=1))
    return PENALTY_FACTOR * np.outer(group_norms, np.sqrt(model.noise_variance))


def group_lasso(model: Autoregression) -> Array:
    """Find the b (regressors, targets) that minimises |y - Xb|^2 / 2 + sum of penalty * |b_group|.

    The method is accelerated proximal gradient descent (FISTA; Beck and Teboulle 2009), whose
    momentum starts again whenever it leads uphill (O'Donoghue and Candès 2015).
    """
    step_size = 1 / np.linalg.eigvalsh(model.gram)[-1]
    thresholds = step_size * penalties(model)[:, None, :]
    current = extrapolated = np.zeros_like(model.products)
    steps_since_restart = 0
    for _ in range(MOST_FISTA_STEPS):
        gradient = model.gram @ extrapolated - model.products
        updated = _shrink_groups(extrapolated - step_size * gradient, thresholds)
        if np.abs(updated - extrapolated).max() < COEFFICIENT_TOLERANCE:
            return updated
        uphill = np.vdot(extrapolated - updated, updated - current) > 0
        steps_since_restart = 0 if uphill else steps_since_restart + 1
        momentum = steps_since_restart / (steps_since_restart + 3)
        extrapolated = updated + momentum * (updated - current)
        current = updated
    raise np.linalg.LinAlgError("the group LASSO did not converge")


def _shrink_groups(coefficients: Array, thresholds: Array) -> Array:
    """Shorten each group of coefficients by its threshold (sources, 1, targets), or to zero."""
    groups = coefficients.reshape(len(thresholds), -1, coefficients.shape[1])
    norms = np.maximum(np.linalg.norm(groups, axis=1, keepdims=True), 1e-300)
    return (groups * np.maximum(1 - thresholds / norms, 0)).reshape(coefficients.shape)
