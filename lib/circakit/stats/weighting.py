"""Weights for hypotheses, learnt from covariates that say nothing of a true null's p-value.

As in independent hypothesis weighting (IHW; Ignatiadis and Huber 2021), each row's weight is learnt
from the other rows, so its own p-value does not raise it. The model is a mixture of two groups:

    p ~ (1 - chance) Uniform + chance Beta(EFFECT_BETA_SHAPE, 1)

where a row's chance of a true effect is a logistic function of its covariates.
"""

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, log_expit

from circakit.stats.arrays import Array, z_scores
from circakit.stats.multiple_testing import q_values

EFFECT_BETA_SHAPE = 0.25
# Every row keeps the least weight, so an effect where none was expected can still be found. None
# passes the most, or the error rate would rest on a few rows, whose errors may go together.
LEAST_HYPOTHESIS_WEIGHT, MOST_HYPOTHESIS_WEIGHT = 0.1, 50.0
# In a table of this many rows, the weights are drawn halfway back to 1.
ROWS_FOR_HALF_WEIGHTING = 100
# The mean and the standard deviation of the normal prior on the logistic function's intercept.
INTERCEPT_PRIOR = (-4.0, 3.0)
# The mode of each slope's prior, which is a gamma distribution of shape 2. With slopes of either
# sign, a rhythm's size against its signal-to-noise ratio would single out the noisy rows, whose
# moderated p-values are too small.
LIKELIEST_SLOPE = 0.7


def hypothesis_weights(p_values: Array, covariates: Array) -> Array:
    """Give each row a weight, with a mean of 1, that rises with its chance of a true effect.

    `p_values` is (rows,). `covariates` is (covariates, rows), and effects are expected where they
    are high. The smaller the table, the nearer every weight is to 1.
    """
    n_rows = len(p_values)
    design = np.vstack([np.ones(n_rows), z_scores(covariates)]).T
    densities = EFFECT_BETA_SHAPE * np.maximum(p_values, 1e-30) ** (EFFECT_BETA_SHAPE - 1)
    coefficients = _fit_chance_of_effect(design, densities)
    steps = _leave_one_out_steps(coefficients, design, densities)

    # Where effects are rare, this power of the chance gives every row the same local
    # false-discovery rate at its threshold.
    power = 1 / (1 - EFFECT_BETA_SHAPE)
    log_odds = design @ coefficients
    shares = _shares_of_range(power * log_expit(log_odds))
    # Leaving a row out moves all the chances, and a weight follows only what is not common to them.
    common = np.average(expit(-log_odds)[:, None] * design, axis=0, weights=shares * (1 - shares))
    log_chances = log_expit(log_odds + (design * steps).sum(axis=1)) - steps @ common
    shares = _shares_of_range(power * log_chances)

    weights = LEAST_HYPOTHESIS_WEIGHT + (MOST_HYPOTHESIS_WEIGHT - LEAST_HYPOTHESIS_WEIGHT) * shares
    return 1 + (weights - 1) * n_rows / (n_rows + ROWS_FOR_HALF_WEIGHTING)


def weighted_q_values(p_values: Array, weights: Array) -> Array:
    """Apply Benjamini-Hochberg to p / weight (Genovese, Roeder and Wasserman 2006).

    A q-value is never under its p-value, however large the weight.
    """
    return np.clip(q_values(p_values / weights), p_values, 1)


def _shares_of_range(log_priorities: Array) -> Array:
    """Place each row between the least weight, at 0, and the most, at 1, for a mean weight of 1.

    A small share is in proportion to the row's priority, and a large one levels off.
    """
    mean_share = (1 - LEAST_HYPOTHESIS_WEIGHT) / (MOST_HYPOTHESIS_WEIGHT - LEAST_HYPOTHESIS_WEIGHT)
    reach = np.abs(log_priorities).max() + 1 / mean_share
    shift = brentq(lambda shift: expit(log_priorities + shift).mean() - mean_share, -reach, reach)
    return expit(log_priorities + shift)


def _fit_chance_of_effect(design: Array, densities: Array) -> Array:
    """Find the posterior mode of the logistic function's coefficients.

    `design` is (rows, 1 + covariates). `densities` are those of the p-values, given a true effect.
    """
    mean, sd = INTERCEPT_PRIOR

    def loss_and_gradient(coefficients: Array) -> tuple[float, Array]:
        chance = expit(design @ coefficients)
        likelihoods = 1 - chance + chance * densities
        score = (chance * densities / likelihoods - chance) @ design
        z, slopes = (coefficients[0] - mean) / sd, coefficients[1:]
        penalty = z**2 / 2 + (slopes / LIKELIEST_SLOPE - np.log(slopes)).sum()
        penalty_gradient = np.append(z / sd, 1 / LIKELIEST_SLOPE - 1 / slopes)
        return penalty - np.log(likelihoods).sum(), penalty_gradient - score

    n_slopes = design.shape[1] - 1
    return minimize(
        loss_and_gradient,
        [mean, *[LIKELIEST_SLOPE] * n_slopes],
        jac=True,
        method="L-BFGS-B",
        bounds=[(None, None), *[(1e-9, None)] * n_slopes],
        # A looser fit would stop at a point that depends on the order of the rows.
        options={"ftol": 0, "gtol": 1e-8},
    ).x


def _leave_one_out_steps(coefficients: Array, design: Array, densities: Array) -> Array:
    """Give how far the coefficients would move without each row, (rows, 1 + covariates).

    Each is one step of Newton's method from the posterior mode.
    """
    chance = expit(design @ coefficients)
    posterior = chance * densities / (1 - chance + chance * densities)
    information = chance * (1 - chance) - posterior * (1 - posterior)
    prior_curvature = 1 / np.append(INTERCEPT_PRIOR[1], coefficients[1:]) ** 2
    curvature = (design.T * information) @ design + np.diag(prior_curvature)
    return (chance - posterior)[:, None] * design @ np.linalg.inv(curvature)
