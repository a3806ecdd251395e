from itertools import product

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import Ridge

from circakit.stats.cosine import cosine_design, cosine_wave, peak_and_amplitude
from circakit.stats.regression import regress

TIMES = np.array([0, 0, 3, 7, 7, 12, 16, 21, 25, 30, 30.5, 41])


def for_row(statistic, row):
    """Take one row of a statistic, which has a single row if all the rows share it."""
    return statistic[0] if len(statistic) == 1 else statistic[row]


@pytest.mark.parametrize(("shared", "gaps", "weighted"), list(product([False, True], repeat=3)))
@pytest.mark.parametrize("intercept", [False, True])
def test_regress_equals_statsmodels(shared, gaps, weighted, intercept):
    rng = np.random.default_rng(0)
    values = rng.normal(5, size=(4, 12))
    design = rng.normal(size=(3, 12) if shared else (4, 3, 12))
    weights = rng.uniform(0.2, 2, values.shape) if weighted else None
    if gaps:
        values[[0, 0, 2], [1, 5, 11]] = np.nan
    fit = regress(values, design, weights=weights, intercept=intercept)
    for row, y in enumerate(values):
        present = ~np.isnan(y)
        x = design.T if shared else design[row].T
        if intercept:
            x = sm.add_constant(x)
        row_weights = weights[row, present] if weighted else 1.0
        exact = sm.WLS(y[present], x[present], row_weights).fit()
        assert fit.coefficients[row] == pytest.approx(exact.params[-3:])
        assert fit.intercept[row] == pytest.approx(exact.params[0] if intercept else 0)
        assert fit.fitted[row] == pytest.approx(exact.predict(x))
        assert fit.residuals[row] == pytest.approx(y - exact.predict(x), nan_ok=True)
        assert (fit.rss[row], fit.df_residual[row]) == pytest.approx((exact.ssr, exact.df_resid))
        assert fit.p_value[row] == pytest.approx(exact.f_pvalue)

        covariance = exact.normalized_cov_params[-3:, -3:]
        assert for_row(fit.unscaled_covariance, row) == pytest.approx(covariance)
        whitened = exact.model.wexog
        leverages = np.diag(whitened @ np.linalg.pinv(whitened))
        assert for_row(fit.leverages, row)[present] == pytest.approx(leverages)
        log_det = np.linalg.slogdet(whitened.T @ whitened).logabsdet - np.log(row_weights).sum()
        assert for_row(fit.log_det, row) == pytest.approx(log_det)


def test_a_ridge_for_each_row_equals_scikit_learns():
    rng = np.random.default_rng(1)
    values = rng.normal(9, size=(2, 12))
    design = rng.normal(size=(3, 12))
    ridge = [0.5, 7]
    fit = regress(values, design, ridge=np.outer(ridge, np.ones(3)))
    exact = Ridge(alpha=np.array(ridge)).fit(design.T, values.T)
    assert fit.coefficients == pytest.approx(exact.coef_)
    assert fit.intercept == pytest.approx(exact.intercept_)


def test_a_sine_sampled_at_its_zeros_gets_no_weight():
    fit = regress(np.array([[3, 1, 3.5, 1.5]]), cosine_design(np.array([0, 12, 24, 36]), 24))
    assert fit.coefficients[0] == pytest.approx([1, 0], abs=1e-3)


def test_the_design_has_its_terms_in_order_for_each_period():
    periods = np.array([24, 20, 24])
    designs = cosine_design(TIMES, periods, 2, intercept=True, drift=True)
    for design, period in zip(designs, periods, strict=True):
        x = 2 * np.pi * TIMES / period
        terms = [np.ones(12), TIMES, np.cos(x), np.sin(x), np.cos(2 * x), np.sin(2 * x)]
        assert design == pytest.approx(np.array(terms))


def test_a_fit_recovers_a_waves_peak_and_amplitude():
    period, peak = np.array([24, 21.0]), np.array([23, 4.0])
    fit = regress(1e6 + 3 * cosine_wave(TIMES, period, peak), cosine_design(TIMES, period))
    assert np.hstack(peak_and_amplitude(fit.coefficients, period)) == pytest.approx([23, 4, 3, 3])
