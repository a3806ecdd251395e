"""The group LASSO, with each cell's lags as a group, for all target cells at once."""

import numpy as np

from circakit.networks.granger import Autoregression
from circakit.stats.arrays import Array

# The paper gives none. More sets more false sources to zero, and shrinks the true ones further.
PENALTY = 0.5
# Coefficients are of about unit size. The cap only stops a fit that will never settle.
TOLERANCE = 1e-9
MOST_ITERATIONS = 20_000


def penalties(model: Autoregression) -> Array:
    """[source, target]: half the size that a group's gradient has under noise alone."""
    group_norms = np.sqrt(np.diag(model.gram).reshape(-1, model.lags).sum(axis=1))
    return PENALTY * np.outer(group_norms, np.sqrt(model.noise_variance))


def group_lasso(model: Autoregression) -> Array:
    """Minimise |y - Xb|^2 / 2 + sum of penalty * |b_group|, by restarted FISTA."""
    step = 1 / np.linalg.eigvalsh(model.gram)[-1]
    thresholds = step * penalties(model)[:, None, :]
    current = ahead = np.zeros_like(model.products)
    momentum = 0
    for _ in range(MOST_ITERATIONS):
        moved = ahead - step * (model.gram @ ahead - model.products)
        groups = moved.reshape(len(thresholds), model.lags, -1)
        norms = np.maximum(np.linalg.norm(groups, axis=1, keepdims=True), 1e-300)
        following = (groups * np.maximum(1 - thresholds / norms, 0)).reshape(moved.shape)
        if np.abs(following - ahead).max() < TOLERANCE:
            return following
        momentum = 0 if np.vdot(ahead - following, following - current) > 0 else momentum + 1
        current, ahead = following, following + momentum / (momentum + 3) * (following - current)
    raise np.linalg.LinAlgError("the group LASSO did not converge")
