"""Variance components by restricted maximum likelihood, for one series of up to 1,000 values."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from circakit.stats.arrays import Array

# For values of variance near 1. These keep the covariance invertible when there is no noise.
NUGGET, SMALLEST, LARGEST = 1e-7, 1e-10, 1e3
MOST_STEPS, TOLERANCE = 40, 0.02


class VariancePenalty(NamedTuple):
    """On each variance v, the penalty `power * log(v) - v / scale`.

    The power keeps off zero a variance that the values cannot rule out, which intervals need.
    """

    power: Array | float = 0
    scale: Array | float = np.inf
    nugget: float = NUGGET  # White noise that is there whatever the values say.


FLAT = VariancePenalty()


class RemlFit(NamedTuple):
    """The fit of values ~ Normal(coefficients @ design, sum of variances * kernels)."""

    variances: Array
    log_likelihood: float  # With the prior, and without constants.
    coefficients: Array
    covariance: Array  # Of the coefficients.
    estimator: Array  # coefficients = estimator @ values
    precision: Array  # The inverse covariance, with the design projected out.
    scores: Array  # precision @ values. A component's best predictor is its covariance @ scores.

    def left_out_errors(self) -> Array:
        """How far each value is from what the others predict, in standard errors."""
        return self.scores / np.sqrt(np.maximum(np.diag(self.precision), SMALLEST))

    def degrees_of_freedom(self, kernels: Array, contrast: Array) -> float:
        """Satterthwaite's, for the variance of `contrast @ coefficients`."""
        weights = contrast @ self.estimator
        shares = self.variances * (kernels @ weights @ weights)
        shares /= shares.sum()
        products = self.variances[:, None, None] * (self.precision @ kernels)
        information = np.tensordot(products, products, ((1, 2), (2, 1))) / 2
        # A component that the values say nothing of is still known to a factor of e or so.
        return float(2 / (shares @ np.linalg.solve(information + np.eye(len(shares)), shares)))


def reml(
    values: Array, design: Array, kernels: Array, start: Array, prior: VariancePenalty = FLAT
) -> RemlFit:
    """`design` is terms by samples. Newton's method on the logs, with the average information."""
    fit = fitted_with(values, design, kernels, start, prior)
    flat = kernels.reshape(len(kernels), -1)
    for _ in range(MOST_STEPS):
        parts = fit.variances[:, None] * (kernels @ fit.scores)
        expected = fit.variances * (flat @ fit.precision.ravel())
        penalty = fit.variances / prior.scale
        gradient = (parts @ fit.scores - expected) / 2 + prior.power - penalty
        curvature = parts @ fit.precision @ parts.T / 2
        curvature += np.diag(np.abs(gradient) / 2 + prior.power + penalty + SMALLEST)
        step = np.clip(np.linalg.solve(curvature, gradient), -3, 3)
        for share in (1, 0.3, 0.05):
            trial = fitted_with(
                values, design, kernels, fit.variances * np.exp(share * step), prior
            )
            if (gain := trial.log_likelihood - fit.log_likelihood) > 0:
                fit = trial
                break
        if gain < TOLERANCE:
            break
    return fit


def revived(fit: RemlFit, kernels: Array) -> Array:
    """Variances to start another fit from: any that had died away can grow again."""
    reach = kernels.reshape(len(kernels), -1) @ fit.precision.ravel()
    return np.maximum(fit.variances, 0.1 / np.maximum(reach, SMALLEST))


def fitted_with(
    values: Array, design: Array, kernels: Array, variances: Array, prior: VariancePenalty = FLAT
) -> RemlFit:
    """Generalised least squares, with the variances as given."""
    variances, size = np.clip(variances, SMALLEST, LARGEST), len(values)
    covariance = (variances @ kernels.reshape(len(kernels), -1)).reshape(size, size)
    covariance.flat[:: size + 1] += prior.nugget
    root, _ = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    whitener, _ = lapack.dtrtri(root, lower=True)
    inverse = whitener.T @ whitener
    weighted = design @ inverse
    information = weighted @ design.T
    information.flat[:: len(design) + 1] *= 1 + SMALLEST
    uncertainty = np.linalg.inv(information)
    estimator = uncertainty @ weighted
    precision = inverse - weighted.T @ estimator
    scores = precision @ values
    deviance = 2 * np.log(np.diag(root)).sum() + np.linalg.slogdet(information)[1] + values @ scores
    objective = np.sum(prior.power * np.log(variances) - variances / prior.scale) - deviance / 2
    return RemlFit(
        variances, objective, estimator @ values, uncertainty, estimator, precision, scores
    )
