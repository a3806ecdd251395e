"""The linear model, against dense generalised least squares."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from circakit.stats.correlation import Correlation
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import LinearModel

TIMES = np.array([0, 0, 3, 7, 7, 7, 12, 16, 21, 25, 30, 30.5])
SERIES = np.array([0, 1, 0, 0, 1, 1, 0, 1, 0, 1, 0, 1])


def dense_covariance(correlation, weights):
    """Write out the covariance matrix that `Correlation` describes."""
    times, series = correlation.times, correlation.series
    shared = np.exp(-abs(times - times[:, None]) / correlation.memory) * (series == series[:, None])
    return correlation.share * shared + np.diag((1 - correlation.share) / weights)


@pytest.mark.parametrize("share", [0, 0.6])
def test_a_fit_equals_the_generalised_least_squares_of_statsmodels(share):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3, 12))
    weights = rng.uniform(0.5, 2, (3, 12))
    values[1, [2, 4]] = np.nan
    fixed = np.array([np.ones(12), SERIES])
    factors = rng.normal(size=(2, 12))
    correlation = Correlation(TIMES, SERIES, share, memory=5)
    wave = cosine_design(TIMES, 24)
    model = LinearModel.from_values(values, fixed, weights)
    model = replace(model, random=factors, correlation=correlation if share else None)
    fit = model.fit(np.vstack([wave, TIMES / 10]), np.array([np.inf, np.inf, 3]))
    for row, present in enumerate(~np.isnan(values)):
        noise = dense_covariance(correlation, weights[row]) + factors.T @ factors
        noise = (noise + 3 * np.outer(TIMES, TIMES) / 100)[np.ix_(present, present)]
        design = np.vstack([wave, fixed]).T[present]
        expected = sm.GLS(values[row, present], design, noise).fit()
        assert fit.coefficients[row, :2] == pytest.approx(expected.params[:2])
        assert fit.df[row] == pytest.approx(expected.df_resid)
        assert fit.variance[row] == pytest.approx(expected.scale)
        unscaled = expected.normalized_cov_params
        assert fit.unscaled_covariance[row, :2, :2] == pytest.approx(unscaled[:2, :2])
        log_det = np.linalg.slogdet(noise)[1] - np.linalg.slogdet(unscaled)[1]
        assert fit.log_det[row] == pytest.approx(log_det)


def test_a_term_that_gaps_leave_empty_costs_no_degree_of_freedom():
    values = np.random.default_rng(0).normal(size=(2, 12))
    values[1, SERIES == 1] = np.nan
    model = LinearModel.from_values(values, np.array([np.ones(12), SERIES]))
    assert list(model.fit(cosine_design(TIMES, 24)).df) == [8, 3]
