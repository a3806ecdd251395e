"""From p-values to q-values and posterior probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import betainc, betaln

from circakit.stats.arrays import Array

# Fewer p-values cannot settle the mixture's three parameters.
FEWEST_FOR_MIXTURE = 50
# The beta's share and its two shapes. With a <= 1 <= b its density falls, as true effects' do.
MIXTURE_START = (0.2, 0.3, 3.0)
MIXTURE_BOUNDS = ((0, 0.999), (0.01, 1), (1, 500))


def q_values(p_values: Array) -> Array:
    """Benjamini-Hochberg. Importing scipy.stats for it would take a quarter of `detect`'s time."""
    order = np.argsort(p_values)[::-1]
    q = np.empty(len(order))
    q[order] = np.minimum.accumulate(p_values[order] * len(q) / np.arange(len(q), 0, -1))
    return q


def posterior_probability(p_values: Array) -> Array:
    """The paper's PPPE: p-values as a uniform plus a falling beta (Allison et al. 2002)."""
    if len(p_values) < FEWEST_FOR_MIXTURE:
        return np.full(len(p_values), np.nan)
    p = np.clip(p_values, 1e-100, 1 - 1e-9)
    log_p, log_rest = np.log(p), np.log1p(-p)

    def density(parameters: Array) -> Array:
        share, a, b = parameters
        return 1 - share + share * np.exp((a - 1) * log_p + (b - 1) * log_rest - betaln(a, b))

    fitted = minimize(
        lambda parameters: -np.log(density(parameters)).mean(),
        x0=MIXTURE_START,
        bounds=MIXTURE_BOUNDS,
    ).x
    share, a, b = fitted
    # A nearly flat beta could stand in for the nulls, so its mass above 0.5 is counted as null.
    null_share = 1 - share + 2 * share * (1 - betainc(a, b, 0.5))
    return np.clip(1 - null_share / density(fitted), 0, 1)
