"""From p-values to q-values and posterior probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import betainc, betaln, digamma

from circakit.stats.arrays import Array

# Fewer p-values cannot settle the mixture's three parameters.
FEWEST_P_VALUES_FOR_MIXTURE = 50
# The beta's share and its two shapes. With a <= 1 <= b its density falls, as true effects' do.
MIXTURE_START = (0.2, 0.3, 3.0)
MIXTURE_BOUNDS = ((0, 0.999), (0.01, 1), (1, 500))


def q_values(p_values: Array) -> Array:
    """Adjust `p_values` (rows,) for the false discovery rate (Benjamini and Hochberg 1995).

    scipy.stats has this too, but importing it would take a quarter of `detect`'s time.
    """
    n_tests = len(p_values)
    largest_first = np.argsort(p_values)[::-1]
    ranks = np.arange(n_tests, 0, -1)
    q = np.empty(n_tests)
    q[largest_first] = np.minimum.accumulate(p_values[largest_first] * n_tests / ranks)
    return q


def posterior_probability(p_values: Array) -> Array:
    """Estimate each row's probability of a true effect from all the `p_values` (rows,).

    They are fitted as a mixture of a uniform and a falling beta distribution (Allison et al. 2002).
    BIO_CYCLE calls the result the posterior probability of periodic expression, or PPPE. It is NaN
    if there are too few rows.
    """
    if len(p_values) < FEWEST_P_VALUES_FOR_MIXTURE:
        return np.full(len(p_values), np.nan)
    p = np.clip(p_values, 1e-100, 1 - 1e-9)
    log_p, log_1_minus_p = np.log(p), np.log1p(-p)

    def beta_density(a: float, b: float) -> Array:
        return np.exp((a - 1) * log_p + (b - 1) * log_1_minus_p - betaln(a, b))

    def loss_and_gradient(parameters: Array) -> tuple[float, Array]:
        share, a, b = parameters
        beta = beta_density(a, b)
        density = 1 - share + share * beta
        in_beta = share * beta / density
        gradient = [
            ((beta - 1) / density).sum(),
            in_beta @ (log_p - digamma(a) + digamma(a + b)),
            in_beta @ (log_1_minus_p - digamma(b) + digamma(a + b)),
        ]
        return -np.log(density).mean(), -np.array(gradient) / len(p)

    beta_share, a, b = minimize(loss_and_gradient, MIXTURE_START, jac=True, bounds=MIXTURE_BOUNDS).x
    # A nearly flat beta could stand in for the nulls, so its mass above 0.5 is counted as null.
    null_share = 1 - beta_share + 2 * beta_share * (1 - betainc(a, b, 0.5))
    return np.clip(1 - null_share / (1 - beta_share + beta_share * beta_density(a, b)), 0, 1)
