"""The wells' mixed model, against statsmodels and the restricted likelihood written out."""

import numpy as np
import statsmodels.api as sm
from scipy.optimize import approx_fprime

from circakit.recordings.reml import Components, fit_mixed_models

WELLS, BINS = 3, 20


def test_the_fit_and_the_gradient_of_the_restricted_likelihood():
    rng, steps = np.random.default_rng(0), np.arange(BINS)
    values, design = rng.normal(size=(WELLS, BINS)), rng.normal(size=(WELLS, 2, BINS))
    parts = Components(
        kernels=np.exp(-np.abs(steps - steps[:, None]) / 3)[None],
        diagonals=rng.uniform(0.5, 2, (WELLS, 1, BINS)),
        terms=rng.normal(size=(WELLS, 4, BINS)),
        membership=np.ones((1, 4)),
        known=np.full((WELLS, BINS), 0.1),
    )
    variances = rng.uniform(0.2, 1, (WELLS, 3))
    fit = fit_mixed_models(values, design, np.zeros(2), parts, variances)

    def dense(well, log_variances):
        kernel, white, random = np.exp(log_variances)
        covariance = kernel * parts.kernels[0] + random * parts.terms[well].T @ parts.terms[well]
        covariance += np.diag(white * parts.diagonals[well, 0] + 0.1)
        gls = sm.GLS(values[well], design[well].T, covariance).fit()
        log_dets = (
            np.linalg.slogdet(covariance)[1] - np.linalg.slogdet(gls.normalized_cov_params)[1]
        )
        return gls, -(log_dets + gls.ssr) / 2

    for well, logs in enumerate(np.log(variances)):
        gls, _ = dense(well, logs)
        np.testing.assert_allclose(fit.coefficients[well], gls.params)
        np.testing.assert_allclose(fit.covariance[well], gls.normalized_cov_params)
        slope = approx_fprime(logs, lambda logs, well=well: dense(well, logs)[1], 1e-6)
        np.testing.assert_allclose(fit.gradient[well], slope, atol=1e-4)
