"""Marginal likelihoods, against their direct calculation."""

import numpy as np
import pytest
from scipy.integrate import dblquad
from scipy.stats import multivariate_normal

from circakit.research.signals.gaussian import draw_prior
from circakit.research.signals.likelihood_ratio import log_evidence
from circakit.rhythms.detect.estimator.bank import (
    HARMONIC_VARIANCES,
    RHYTHM_STRENGTHS,
    bank_likelihoods,
)
from circakit.rhythms.detect.estimator.bayes_factor import BayesFactor
from circakit.rhythms.detect.estimator.design import SamplingDesign
from circakit.rhythms.model.periods import CIRCADIAN

TIMES = np.array([0, 0, 3, 7, 7, 7, 12, 16, 21, 25, 30, 30.5])


def restricted_log_likelihood(y, covariance, free_terms):
    """Compute the textbook form, with dense matrices. `free_terms` is (samples, terms)."""
    precision = np.linalg.inv(covariance)
    gram = free_terms.T @ precision @ free_terms
    explained = precision @ free_terms @ np.linalg.solve(gram, free_terms.T @ precision)
    rss = y @ (precision - explained) @ y
    log_det = np.linalg.slogdet(covariance).logabsdet + np.linalg.slogdet(gram).logabsdet
    return -(log_det + (len(y) - free_terms.shape[1]) * np.log(rss)) / 2


@pytest.mark.parametrize("drift", [False, True])
def test_the_bank_equals_dense_gaussian_likelihoods(drift):
    design = SamplingDesign(TIMES, CIRCADIAN)
    values = np.random.default_rng(0).normal(size=(2, len(TIMES))) / 3
    weights = np.ones((2, len(TIMES)))
    weights[0, [2, 4, 8]] = 0, 0.1, 0.5
    bank = bank_likelihoods(values, weights, design, drift)

    # The first row is checked, at one frequency of the grid.
    frequency = 4
    present = weights[0] > 0
    y = values[0, present]
    noise = np.diag(1 / weights[0, present])
    x = design.regressors(design.frequencies)[frequency][:, design.time_index][:, present].T
    free_terms = x[:, :2] if drift else x[:, :1]
    assert bank.null[0] == pytest.approx(restricted_log_likelihood(y, noise, free_terms), abs=1e-3)
    for strength, harmonic in np.ndindex(bank.rhythm.shape[:2]):
        waves = x[:, 2 : 4 + 2 * harmonic]
        variances = RHYTHM_STRENGTHS[strength] * HARMONIC_VARIANCES[: harmonic + 1].repeat(2)
        expected = restricted_log_likelihood(y, noise + (waves * variances) @ waves.T, free_terms)
        assert bank.rhythm[strength, harmonic, frequency, 0] == pytest.approx(expected, abs=1e-3)


def test_the_bayes_factor_ignores_units_and_drift():
    design = SamplingDesign(TIMES, CIRCADIAN)
    values = np.random.default_rng(0).normal(size=(50, len(TIMES)))
    plain = BayesFactor(values, design, drift=True)
    moved = BayesFactor(1e6 * (values + 9 * TIMES + 40), design, drift=True)
    assert moved.log_bayes_factor == pytest.approx(plain.log_bayes_factor, abs=1e-3)


def test_the_ideal_detectors_evidence_equals_direct_integration():
    rng = np.random.default_rng(0)
    times = np.repeat([0, 6, 12.0], 2)
    kernels, noise_sd, _ = draw_prior(np.unique(times), 1, False, rng)
    covariance = kernels[0].repeat(2, 0).repeat(2, 1) + noise_sd**2 * np.eye(6)
    standardised = multivariate_normal(cov=covariance)
    values = rng.normal(size=(2, 6)) * [[5], [60]] + [[0], [50]]

    def integrate(row):
        """Integrate the row's likelihood over levels of -200 to 200, and scales of 1 to 100."""

        def likelihood(scale, level):
            return standardised.pdf((row - level) / scale) / scale**6

        integral, _ = dblquad(likelihood, -200, 200, 1, 100, epsabs=0, epsrel=1e-3)
        return integral

    # The two agree up to a constant, so the rows' difference is compared.
    expected = np.diff(np.log([integrate(row) for row in values]))
    difference = np.diff(log_evidence(values, times, kernels, noise_sd))
    assert difference == pytest.approx(expected, abs=0.05)
