import numpy as np
import pytest
from scipy.integrate import dblquad
from scipy.stats import multivariate_normal

from circakit.research.signals.gaussian import draw_prior
from circakit.research.signals.likelihood_ratio import log_evidence
from circakit.rhythms.detect.estimator.bank import HARMONIC_VARIANCES, STRENGTHS, evidence
from circakit.rhythms.detect.estimator.bayes_factor import BayesFactor
from circakit.rhythms.detect.estimator.design import SamplingDesign
from circakit.rhythms.model.periods import CIRCADIAN

TIMES = np.array([0, 0, 3, 7, 7, 7, 12, 16, 21, 25, 30, 30.5])


def restricted_likelihood(y, covariance, free):
    """The textbook form, with dense matrices."""
    precision = np.linalg.inv(covariance)
    gram = free.T @ precision @ free
    squares = y @ (precision - precision @ free @ np.linalg.solve(gram, free.T @ precision)) @ y
    sizes = np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(gram)[1]
    return -(sizes + (len(y) - free.shape[1]) * np.log(squares)) / 2


@pytest.mark.parametrize("drift", [False, True])
def test_the_bank_equals_dense_gaussian_likelihoods(drift):
    rng, design = np.random.default_rng(0), SamplingDesign(TIMES, CIRCADIAN)
    values, weights = rng.normal(size=(2, len(TIMES))) / 3, np.ones((2, len(TIMES)))
    weights[0, [2, 4, 8]] = 0, 0.1, 0.5
    found, seen = evidence(values, weights, design, drift), weights[0] > 0
    noise = np.diag(1 / weights[0, seen])
    x = design.regressors(design.frequencies)[4][:, design.slot][:, seen].T
    free, y = x[:, : 1 + drift], values[0, seen]
    assert found.null[0] == pytest.approx(restricted_likelihood(y, noise, free), abs=1e-3)
    for strength, count in np.ndindex(found.rhythm.shape[:2]):
        waves = x[:, 2 : 4 + 2 * count]
        variances = STRENGTHS[strength] * HARMONIC_VARIANCES[: count + 1].repeat(2)
        dense = restricted_likelihood(y, noise + (waves * variances) @ waves.T, free)
        assert found.rhythm[strength, count, 4, 0] == pytest.approx(dense, abs=1e-3)


def test_the_bayes_factor_ignores_units_and_drift():
    values, design = (
        np.random.default_rng(0).normal(size=(50, len(TIMES))),
        SamplingDesign(TIMES, CIRCADIAN),
    )
    plain, moved = (
        BayesFactor(v, design, True).log_bayes_factor
        for v in (values, 1e6 * (values + 9 * TIMES + 40))
    )
    assert moved == pytest.approx(plain, abs=1e-3)


def test_the_limits_evidence_equals_direct_integration():
    rng, times = np.random.default_rng(0), np.repeat([0, 6, 12.0], 2)
    kernels, noise_sd, _ = draw_prior(np.unique(times), 1, False, rng)
    covariance = kernels[0].repeat(2, 0).repeat(2, 1) + noise_sd**2 * np.eye(6)
    unit, values = (
        multivariate_normal(cov=covariance),
        rng.normal(size=(2, 6)) * [[5], [60]] + [[0], [50]],
    )
    direct = [
        np.log(
            dblquad(
                lambda s, m, y=y: unit.pdf((y - m) / s) / s**6,
                -200,
                200,
                1,
                100,
                epsabs=0,
                epsrel=1e-3,
            )[0]
        )
        for y in values
    ]
    assert np.diff(log_evidence(values, times, kernels, noise_sd)) == pytest.approx(
        np.diff(direct), abs=0.05
    )
