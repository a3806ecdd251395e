"""Weights for hypotheses, learnt from covariates that say nothing of a true null's p-value.

As in independent hypothesis weighting (IHW; Ignatiadis and Huber 2021), each row's weight is learnt
from other rows, so its own p-value cannot raise it. The model is a mixture of two groups:

    p ~ (1 - chance) Uniform + chance Beta(EFFECT_BETA_SHAPE, 1)

where a row's chance of a true effect is a logistic function of its covariates.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from circakit.stats.arrays import Array, z_scores
from circakit.stats.multiple_testing import q_values

FEWEST_ROWS_FOR_WEIGHTS = 200
WEIGHT_FOLDS = 4
EFFECT_BETA_SHAPE = 0.25
# Every row keeps this weight, so an effect where none was expected can still be found.
LEAST_HYPOTHESIS_WEIGHT = 0.1
# The means and standard deviations of the normal priors on the logistic function's coefficients.
INTERCEPT_PRIOR = (-4.0, 3.0)
SLOPE_PRIOR = (0.7, 0.7)
# Past this chance of an effect, a row would take weight from others and gain little by it.
HIGHEST_CHANCE = 0.5


def hypothesis_weights(p_values: Array, covariates: Array) -> Array:
    """Give each row a weight, with a mean of 1, that rises with its chance of a true effect.

    `p_values` is (rows,). `covariates` is (covariates, rows), and effects are expected where they
    are high. In a small table every weight is 1.
    """
    n_rows = len(p_values)
    weights = np.ones(n_rows)
    if n_rows < FEWEST_ROWS_FOR_WEIGHTS:
        return weights
    design = np.vstack([np.ones(n_rows), z_scores(covariates)]).T
    densities = EFFECT_BETA_SHAPE * np.maximum(p_values, 1e-30) ** (EFFECT_BETA_SHAPE - 1)
    # The folds go by rank, so that the order of the rows does not matter.
    folds = np.argsort(np.argsort(covariates[0])) % WEIGHT_FOLDS
    for fold in range(WEIGHT_FOLDS):
        held_out = folds == fold
        coefficients = _fit_chance_of_effect(design[~held_out], densities[~held_out])
        chance = np.minimum(expit(design[held_out] @ coefficients), HIGHEST_CHANCE)
        # This gives every row the same local false-discovery rate at its threshold.
        optimal = (chance / (1 - chance)) ** (1 / (1 - EFFECT_BETA_SHAPE))
        weights[held_out] = (
            LEAST_HYPOTHESIS_WEIGHT + (1 - LEAST_HYPOTHESIS_WEIGHT) * optimal / optimal.mean()
        )
    return weights


def weighted_q_values(p_values: Array, weights: Array) -> Array:
    """Apply Benjamini-Hochberg to p / weight (Genovese, Roeder and Wasserman 2006).

    A q-value is never under its p-value, however large the weight.
    """
    return np.clip(q_values(p_values / weights), p_values, 1)


def _fit_chance_of_effect(design: Array, densities: Array) -> Array:
    """Find the posterior mode of the logistic function's coefficients.

    `design` is (rows, 1 + covariates). `densities` are those of the p-values, given a true effect.
    """
    n_slopes = design.shape[1] - 1
    prior_mean, prior_sd = np.array([INTERCEPT_PRIOR] + [SLOPE_PRIOR] * n_slopes).T

    def loss_and_gradient(coefficients: Array) -> tuple[float, Array]:
        chance = expit(design @ coefficients)
        likelihoods = 1 - chance + chance * densities
        score = (chance * densities / likelihoods - chance) @ design
        z = (coefficients - prior_mean) / prior_sd
        return z @ z / 2 - np.log(likelihoods).sum(), z / prior_sd - score

    # With slopes of either sign, a rhythm's size against its signal-to-noise ratio would single out
    # the noisy rows, whose moderated p-values are too small.
    bounds = [(None, None), *[(0, None)] * n_slopes]
    return minimize(loss_and_gradient, prior_mean, jac=True, method="L-BFGS-B", bounds=bounds).x
