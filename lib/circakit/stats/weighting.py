"""Weights for hypotheses, learnt from covariates that say nothing of a true null's p-value.

As in independent hypothesis weighting (Ignatiadis and Huber 2021), each row's weight is learnt
from other rows, so its own p-value cannot raise it.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from circakit.stats.arrays import Array, z_scores
from circakit.stats.multiple_testing import q_values

FEWEST_ROWS, FOLDS = 200, 4
# Every row keeps this weight, so an effect where none was expected can still be found.
LEAST_WEIGHT = 0.1
# The p-values of true effects are taken to be Beta(SHAPE, 1).
SHAPE = 0.25
# Normal priors on the log odds of an effect, and on its slope along each covariate.
USUAL_ODDS, ODDS_SD, USUAL_SLOPE, SLOPE_SD = -4.0, 3.0, 0.7, 0.7
# Past this chance of an effect, a row would take weight from others and gain little by it.
HIGHEST_CHANCE = 0.5


def hypothesis_weights(p_values: Array, covariates: Array) -> Array:
    """Their mean is 1. `covariates` is terms by rows, and effects are expected at high values."""
    weights = np.ones(len(p_values))
    if len(p_values) < FEWEST_ROWS:
        return weights
    design = np.vstack([weights, z_scores(covariates)]).T
    densities = SHAPE * np.maximum(p_values, 1e-30) ** (SHAPE - 1)
    # By rank, so that the order of the rows does not matter.
    folds = np.argsort(np.argsort(covariates[0])) % FOLDS
    for fold in range(FOLDS):
        own = folds == fold
        chance = expit(design[own] @ _log_odds(design[~own], densities[~own]))
        chance = np.minimum(chance, HIGHEST_CHANCE)
        # This gives every row the same local false-discovery rate at its threshold.
        best = (chance / (1 - chance)) ** (1 / (1 - SHAPE))
        weights[own] = LEAST_WEIGHT + (1 - LEAST_WEIGHT) * best / best.mean()
    return weights


def weighted_q_values(p_values: Array, weights: Array) -> Array:
    """Weighted Benjamini-Hochberg, and never under the p-value itself."""
    return np.clip(q_values(p_values / weights), p_values, 1)


def _log_odds(design: Array, densities: Array) -> Array:
    slopes = design.shape[1] - 1
    usual, sd = np.array([[USUAL_ODDS, ODDS_SD]] + [[USUAL_SLOPE, SLOPE_SD]] * slopes).T

    def loss(coefficients: Array) -> tuple[float, Array]:
        chance, off = expit(design @ coefficients), (coefficients - usual) / sd
        mixed = 1 - chance + chance * densities
        gradient = (chance * densities / mixed - chance) @ design
        return off @ off / 2 - np.log(mixed).sum(), off / sd - gradient

    # With slopes of either sign, a rhythm's size against its clarity would single out the noisy
    # rows, whose moderated p-values are too small.
    bounds = [(None, None), *[(0, None)] * slopes]
    return minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=bounds).x
