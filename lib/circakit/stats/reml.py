"""Variance components by restricted maximum likelihood (REML; Patterson and Thompson 1971).

The model is values ~ Normal(coefficients @ design, sum of variances * kernels). Throughout,
`values` is (samples,), `design` is (terms, samples), and `kernels` is (components, samples,
samples). The matrices are dense, so this suits one series of up to about 1,000 values.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from circakit.stats.arrays import Array

# For values of variance near 1. These keep the covariance invertible when there is no noise.
NUGGET = 1e-7
TINY = 1e-10  # The smallest variance, and a guard against dividing by zero.
LARGEST_VARIANCE = 1e3
# The search stops after this many steps, or at the first that gains less log likelihood than this.
MOST_REML_STEPS = 40
LEAST_REML_GAIN = 0.02


class VariancePenalty(NamedTuple):
    """A term `power * log(v) - v / scale` that is added to the log likelihood for each variance v.

    That is the log of a gamma prior. The power keeps off zero a variance that the values cannot
    rule out, which intervals need.
    """

    power: Array | float = 0
    scale: Array | float = np.inf
    nugget: float = NUGGET  # The variance of a white noise that is there whatever the values say.


NO_PENALTY = VariancePenalty()


class RemlFit(NamedTuple):
    """A fit by generalised least squares, with the variances under which it was made."""

    variances: Array  # (components,)
    log_likelihood: float  # The restricted one, with the penalty and without constants.
    coefficients: Array  # (terms,)
    covariance: Array  # (terms, terms) Of the coefficients.
    estimator: Array  # (terms, samples) coefficients = estimator @ values.
    precision: Array  # (samples, samples) The inverse covariance, with the design projected out.
    # (samples,) precision @ values. A component's best linear unbiased predictor (BLUP) is its
    # covariance @ weighted_residuals.
    weighted_residuals: Array

    def leave_one_out_errors(self) -> Array:
        """Say how far each value is from what the others predict, in standard errors."""
        return self.weighted_residuals / np.sqrt(np.maximum(np.diag(self.precision), TINY))

    def degrees_of_freedom(self, kernels: Array, contrast: Array) -> float:
        """Give the degrees of freedom of the variance of `contrast @ coefficients`.

        This is the approximation of Satterthwaite (1946), with the expected information of the
        log variances.
        """
        weights = contrast @ self.estimator
        shares = self.variances * (kernels @ weights @ weights)
        shares /= shares.sum()
        products = self.variances[:, None, None] * (self.precision @ kernels)
        information = np.tensordot(products, products, ((1, 2), (2, 1))) / 2
        # A component that the values say nothing of is still taken as known to a factor of e or so.
        return float(2 / (shares @ np.linalg.solve(information + np.eye(len(shares)), shares)))


def reml(
    values: Array,
    design: Array,
    kernels: Array,
    start: Array,
    penalty: VariancePenalty = NO_PENALTY,
) -> RemlFit:
    """Fit the variances, from those in `start` (components,).

    It takes damped Newton steps on their logs, with the average information as the curvature
    (Gilmour, Thompson and Cullis 1995). It stops early, and may stop at a local maximum.
    """
    fit = fit_with_variances(values, design, kernels, start, penalty)
    flat_kernels = kernels.reshape(len(kernels), -1)
    for _ in range(MOST_REML_STEPS):
        predictors = fit.variances[:, None] * (kernels @ fit.weighted_residuals)
        expected = fit.variances * (flat_kernels @ fit.precision.ravel())
        shrinkage = fit.variances / penalty.scale
        gradient = (predictors @ fit.weighted_residuals - expected) / 2 + penalty.power - shrinkage
        curvature = predictors @ fit.precision @ predictors.T / 2
        curvature += np.diag(np.abs(gradient) / 2 + penalty.power + shrinkage + TINY)
        step = np.clip(np.linalg.solve(curvature, gradient), -3, 3)
        for step_size in (1, 0.3, 0.05):
            variances = fit.variances * np.exp(step_size * step)
            trial = fit_with_variances(values, design, kernels, variances, penalty)
            gain = trial.log_likelihood - fit.log_likelihood
            if gain > 0:
                fit = trial
                break
        if gain < LEAST_REML_GAIN:
            break
    return fit


def restart_variances(fit: RemlFit, kernels: Array) -> Array:
    """Give a fit's variances as the start of another, with those near zero raised.

    Steps on the log scale would take too long to bring such a variance back. Each is raised until
    it accounts for about a tenth of a degree of freedom.
    """
    df_per_variance = kernels.reshape(len(kernels), -1) @ fit.precision.ravel()
    return np.maximum(fit.variances, 0.1 / np.maximum(df_per_variance, TINY))


def fit_with_variances(
    values: Array,
    design: Array,
    kernels: Array,
    variances: Array,
    penalty: VariancePenalty = NO_PENALTY,
) -> RemlFit:
    """Fit the coefficients by generalised least squares, with the variances as given."""
    n_samples = len(values)
    variances = np.clip(variances, TINY, LARGEST_VARIANCE)
    covariance = (variances @ kernels.reshape(len(kernels), -1)).reshape(n_samples, n_samples)
    covariance.flat[:: n_samples + 1] += penalty.nugget  # The diagonal.
    cholesky, _ = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    whitener, _ = lapack.dtrtri(cholesky, lower=True)
    inverse = whitener.T @ whitener

    weighted_design = design @ inverse
    information = weighted_design @ design.T
    information.flat[:: len(design) + 1] *= 1 + TINY
    coefficient_covariance = np.linalg.inv(information)
    estimator = coefficient_covariance @ weighted_design
    precision = inverse - weighted_design.T @ estimator
    weighted_residuals = precision @ values

    log_determinants = 2 * np.log(np.diag(cholesky)).sum() + np.linalg.slogdet(information)[1]
    deviance = log_determinants + values @ weighted_residuals
    log_prior = np.sum(penalty.power * np.log(variances) - variances / penalty.scale)
    return RemlFit(
        variances=variances,
        log_likelihood=log_prior - deviance / 2,
        coefficients=estimator @ values,
        covariance=coefficient_covariance,
        estimator=estimator,
        precision=precision,
        weighted_residuals=weighted_residuals,
    )
