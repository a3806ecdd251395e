"""The linear model, and the fitting of its correlation and its latent factors."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from circakit.rhythms.model.latent_factors import latent_factors
from circakit.rhythms.model.shared_noise import Layout, fit_correlation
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


def test_the_correlation_is_recovered_and_not_invented():
    rng = np.random.default_rng(0)
    times = np.arange(0, 48, 2.0).repeat(2)
    layouts = [Layout(times, np.zeros(48, int)), Layout(times, np.arange(48) % 2)]
    white = rng.normal(size=(800, 48))

    def fit_to(values):
        model = LinearModel.from_values(values, np.ones((1, 48)))
        return fit_correlation(model, np.arange(48), cosine_design(times, 24), layouts)

    assert fit_to(white) == (None, 0)
    for layout in layouts:
        root = np.linalg.cholesky(dense_covariance(Correlation(*layout, 0.6, 4), np.ones(48)))
        estimate, share_of_rows = fit_to(white @ root.T)
        assert [estimate.share, estimate.memory, share_of_rows] == pytest.approx(
            [0.6, 4, 1], rel=0.15
        )
        assert list(estimate.series) == list(layout.series)


def test_a_factor_is_found_whole_though_it_is_partly_a_wave():
    rng = np.random.default_rng(0)
    times = np.arange(0, 48, 2.0)
    wave = cosine_design(times, 24)
    values = rng.normal(size=(4000, 24))
    factor = rng.normal(size=24) + 0.5 * wave[0]
    factor -= factor.mean()
    values[:800] += rng.normal(0, 2, (800, 2)) @ wave

    def find_factors(values):
        return latent_factors(
            LinearModel.from_values(values, np.ones((1, 24))), wave, np.zeros(4000)
        )

    assert len(find_factors(values)) == 0
    first = find_factors(values + rng.normal(size=(4000, 1)) * factor)[0]
    assert abs(np.corrcoef(first, factor)[0, 1]) > 0.995
