from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import nbinom

from circakit.preprocess.count_weights import log_count_bias_and_weights
from circakit.rhythms.model.latent_factors import latent_factors
from circakit.rhythms.model.shared_noise import Layout, fit_correlation
from circakit.stats.correlation import Correlation
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import LinearModel
from circakit.stats.mixtures import fit_mixture_weights
from circakit.stats.outliers import shrink_outliers

TIMES = np.array([0, 0, 3, 7, 7, 7, 12, 16, 21, 25, 30, 30.5])
SERIES = np.array([0, 1, 0, 0, 1, 1, 0, 1, 0, 1, 0, 1])


def dense(correlation, weights):
    times, series = correlation.times, correlation.series
    shared = np.exp(-abs(times - times[:, None]) / correlation.memory) * (series == series[:, None])
    return correlation.share * shared + np.diag((1 - correlation.share) / weights)


@pytest.mark.parametrize("share", [0, 0.6])
def test_a_fit_equals_the_generalised_least_squares_of_statsmodels(share):
    rng = np.random.default_rng(0)
    values, weights = rng.normal(size=(3, 12)), rng.uniform(0.5, 2, (3, 12))
    values[1, [2, 4]] = np.nan
    fixed, factors = np.array([np.ones(12), SERIES]), rng.normal(size=(2, 12))
    correlation, wave = Correlation(TIMES, SERIES, share, 5), cosine_design(TIMES, 24)
    model = LinearModel.of(values, fixed, weights)
    model = replace(model, random=factors, correlation=correlation if share else None)
    fit = model.fit(np.vstack([wave, TIMES / 10]), np.array([np.inf, np.inf, 3]))
    for row, seen in enumerate(~np.isnan(values)):
        noise = dense(correlation, weights[row]) + factors.T @ factors
        noise = (noise + 3 * np.outer(TIMES, TIMES) / 100)[np.ix_(seen, seen)]
        design = np.vstack([wave, fixed]).T[seen]
        expected = sm.GLS(values[row, seen], design, noise).fit()
        assert fit.coefficients[row, :2] == pytest.approx(expected.params[:2])
        assert [fit.df[row], fit.variance[row]] == pytest.approx(
            [expected.df_resid, expected.scale]
        )
        unscaled = expected.normalized_cov_params
        assert fit.unscaled_covariance[row, :2, :2] == pytest.approx(unscaled[:2, :2])
        log_det = np.linalg.slogdet(noise)[1] - np.linalg.slogdet(unscaled)[1]
        assert fit.log_det[row] == pytest.approx(log_det)


def test_a_term_that_gaps_leave_empty_costs_no_degree_of_freedom():
    values = np.random.default_rng(0).normal(size=(2, 12))
    values[1, SERIES == 1] = np.nan
    model = LinearModel.of(values, np.array([np.ones(12), SERIES]))
    assert list(model.fit(cosine_design(TIMES, 24)).df) == [8, 3]


def test_the_correlation_is_recovered_and_not_invented():
    rng, times = np.random.default_rng(0), np.arange(0, 48, 2.0).repeat(2)
    layouts = [Layout(times, np.zeros(48, int)), Layout(times, np.arange(48) % 2)]
    white = rng.normal(size=(800, 48))

    def fitted(values):
        model = LinearModel.of(values, np.ones((1, 48)))
        return fit_correlation(model, np.arange(48), cosine_design(times, 24), layouts)

    assert fitted(white) == (None, 0)
    for layout in layouts:
        root = np.linalg.cholesky(dense(Correlation(*layout, 0.6, 4), np.ones(48)))
        found, rows = fitted(white @ root.T)
        assert [found.share, found.memory, rows] == pytest.approx([0.6, 4, 1], rel=0.15)
        assert list(found.series) == list(layout.series)


def test_a_factor_is_found_whole_though_it_is_partly_a_wave():
    rng, times = np.random.default_rng(0), np.arange(0, 48, 2.0)
    wave, values = cosine_design(times, 24), rng.normal(size=(4000, 24))
    factor = rng.normal(size=24) + 0.5 * wave[0]
    factor -= factor.mean()
    values[:800] += rng.normal(0, 2, (800, 2)) @ wave

    def found(values):
        return latent_factors(LinearModel.of(values, np.ones((1, 24))), wave, np.zeros(4000))

    assert len(found(values)) == 0
    first = found(values + rng.normal(size=(4000, 1)) * factor)[0]
    assert abs(np.corrcoef(first, factor)[0, 1]) > 0.995


def test_the_effects_of_depth_are_those_of_the_negative_binomial():
    rng, sizes = np.random.default_rng(0), np.array([0.3, 0.5, 1, 1, 2, 3.0]).repeat(4)
    for mean in (1.5**5, 1.5**11):
        counts = nbinom(10, 10 / (10 + mean * sizes)).rvs((20_000, 24), random_state=rng)
        values = np.log2(counts / sizes + 1)
        bias, weights = (
            np.median(each, axis=0) for each in log_count_bias_and_weights(values, sizes)
        )
        assert bias == pytest.approx(values.mean(axis=0) - values.mean(), abs=0.02)
        precision = 1 / values.var(axis=0)
        assert weights == pytest.approx(precision / precision.mean(), rel=0.1)


def test_only_outliers_are_moved():
    values, wave = np.random.default_rng(0).normal(size=(5000, 12)), cosine_design(TIMES, 24)
    assert 0.005 < (shrink_outliers(values, wave) != values).any(axis=1).mean() < 0.015
    values[:, 6] += 100
    assert np.isnan(shrink_outliers(values, wave)[:, 6]).all()


def test_the_shares_of_a_mixture_are_recovered():
    draws = np.random.default_rng(0).normal(np.arange(10_000) % 5 == 0, 0.5)
    likelihoods = -2 * (draws - np.array([[0], [1]])) ** 2
    assert fit_mixture_weights(likelihoods, np.full(2, 0.5)) == pytest.approx([0.8, 0.2], abs=0.02)
