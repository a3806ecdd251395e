"""Initial estimates of period, peak and amplitude, which the MLP then corrects."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from circakit.rhythms.detect.estimator.bank import (
    HARMONIC_VARIANCES,
    LOWEST_EXPONENT,
    MODEL_PRIOR,
    RHYTHM_STRENGTHS,
)
from circakit.rhythms.detect.estimator.bayes_factor import BayesFactor
from circakit.rhythms.detect.estimator.design import SamplingDesign
from circakit.stats.arrays import Array
from circakit.stats.regression import regress

# The prior variances of the first harmonic and the drift are widened, so that they hardly shrink.
PRIOR_WIDENING = 10
# In cycles. The MLP's corrections are in units of this SD, which must neither vanish nor wrap.
LEAST_PEAK_SD, MOST_PEAK_SD = 0.002, 0.2


class InitialEstimates(NamedTuple):
    """Each row's estimates, (rows,). Times are in cycles, from the middle of the span."""

    period: Array
    period_sd: Array
    peak: Array
    peak_sd: Array
    amplitude: Array
    shape: dict[str, Array]  # More about the fitted curve, under the names of the MLP's inputs.


class _HarmonicFit(NamedTuple):
    """Each row's ridge regression at its own period."""

    slope: Array  # (rows,)
    harmonics: Array  # (rows, harmonics) Complex: the cosine's coefficient + i * the sine's.
    noise_sd: Array  # (rows,)
    standard_error: Array  # (rows,) Of either coefficient of the first harmonic.
    growth: Array  # (rows,) Of the first harmonic's amplitude, per cycle.


def initial_estimates(level: BayesFactor, sloped: BayesFactor) -> InitialEstimates:
    """Estimate each row's rhythm by one ridge regression, at its posterior median period.

    `level` and `sloped` are the same rows, without and with a drift. Their posteriors are averaged
    to give the period, the ridge and the samples' weights.
    """
    design = level.design
    n_values = level.present.sum(axis=1)
    drift_probability = _drift_probability(level, sloped)
    level_posterior, level_weights = _posterior_and_weights(level)
    sloped_posterior, sloped_weights = _posterior_and_weights(sloped)
    posterior = level_posterior + drift_probability * (sloped_posterior - level_posterior)
    weights = level_weights + drift_probability[:, None] * (sloped_weights - level_weights)
    period, period_sd = _median_and_sd(1 / design.frequencies, posterior.sum(axis=0))
    strength = np.exp(np.log(RHYTHM_STRENGTHS) @ posterior.sum(axis=1))

    fit = _fit_at_period(level.values, weights, design, period, strength, drift_probability)
    angle = np.angle(fit.harmonics[:, 0])
    phase = angle / (2 * np.pi)  # From -0.5 to 0.5.
    # The standard error keeps the amplitude above 0, since much is divided by it.
    amplitude = np.hypot(np.abs(fit.harmonics[:, 0]), fit.standard_error)
    peak_sd = np.hypot(fit.standard_error / amplitude / (2 * np.pi), phase * period_sd)
    shape = {
        **_higher_harmonics(fit.harmonics, angle, amplitude),
        "log_noise_to_amplitude": np.log(fit.noise_sd / amplitude),
        "relative_amplitude_se": fit.standard_error / amplitude,
        "drift_probability": drift_probability,
        "relative_slope": fit.slope / amplitude,
        "relative_growth": fit.growth / amplitude,
        "phase": phase,
        "phase_squared": 4 * phase**2,
        "phase_near_wrap": np.exp(-(0.5 - np.abs(phase)) / np.maximum(peak_sd, LEAST_PEAK_SD)),
        "log_strength": np.log(strength),
        "log_amplitude": np.log(amplitude) + np.log(n_values) / 2,
    }
    return InitialEstimates(
        period=period,
        period_sd=period_sd,
        peak=phase * period,
        peak_sd=np.clip(peak_sd, LEAST_PEAK_SD, MOST_PEAK_SD),
        amplitude=amplitude * level.scale,
        shape=shape,
    )


def _drift_probability(level: BayesFactor, sloped: BayesFactor) -> Array:
    """Approximate each row's probability of a drift, as BIC does, from its best fits' residuals."""
    n_values = level.present.sum(axis=1)
    if not level.design.can_tell_drift:
        return np.zeros(len(n_values))
    log_rss_level = np.log(level.scale**2 * level.robust.least_rss)
    log_rss_sloped = np.log(sloped.scale**2 * sloped.robust.least_rss)
    return expit((n_values - 3) / 2 * (log_rss_level - log_rss_sloped) - np.log(n_values) / 2 - 1)


def _posterior_and_weights(factor: BayesFactor) -> tuple[Array, Array]:
    """Return the posterior (strengths, frequencies, rows), and the weights (rows, samples).

    An outlier is discounted as far as the posterior believes in outliers.
    """
    # The axes are (without or with outliers, strengths, harmonics, frequencies, rows).
    logs = np.array([factor.plain.rhythm, factor.robust.rhythm + factor.outlier_log_odds])
    largest = logs.reshape(-1, logs.shape[-1]).max(axis=0)
    likelihoods = np.exp(np.maximum(logs - largest, LOWEST_EXPONENT))
    prior = (MODEL_PRIOR[:, :, None] * factor.design.flat_prior).astype(np.float32)
    posterior = (likelihoods * prior[..., None]).sum(axis=2)
    posterior /= posterior.sum(axis=(0, 1, 2))
    outlier_probability = posterior[1].sum(axis=(0, 1))[:, None]
    weights = np.where(factor.present, factor.robust_weights**outlier_probability, 0)
    return posterior.sum(axis=0), weights


def _median_and_sd(grid: Array, probabilities: Array) -> tuple[Array, Array]:
    """Return the median of each row's distribution on a grid, and its SD about that median.

    `probabilities` is (grid points, rows). Each is spread evenly over the cell around its point.
    """
    edges = np.concatenate([grid[:1], (grid[1:] + grid[:-1]) / 2, grid[-1:]])
    before_cell = np.cumsum(probabilities, axis=0) - probabilities
    share_before_median = np.clip((0.5 - before_cell) / np.maximum(probabilities, 1e-30), 0, 1)
    median = edges[0] + np.diff(edges) @ share_before_median
    between_cells = ((grid[:, None] - median) ** 2 * probabilities).sum(axis=0)
    within_cell = np.diff(grid).mean() ** 2 / 12
    return median, np.sqrt(between_cells + within_cell)


def _fit_at_period(
    values: Array,
    weights: Array,
    design: SamplingDesign,
    period: Array,
    strength: Array,
    drift_probability: Array,
) -> _HarmonicFit:
    """Fit a level, a line and the harmonics to each row, with the bank's priors as ridges."""
    regressors = design.regressors(1 / period)  # (rows, terms, times)
    n_rows, n_terms, _ = regressors.shape
    harmonic_variances = strength[:, None] * HARMONIC_VARIANCES * [PRIOR_WIDENING, 1, 1]
    slope_variance = PRIOR_WIDENING * drift_probability * strength + 1e-6
    ridge = np.column_stack(
        [np.zeros(n_rows), 1 / slope_variance, 1 / harmonic_variances.repeat(2, axis=1)]
    )
    time_weights = design.sum_replicates(weights)
    means = design.sum_replicates(weights * values) / np.where(time_weights > 0, time_weights, 1)
    fit = regress(means, regressors, weights=time_weights, ridge=ridge, intercept=False)

    residuals = values - fit.fitted[:, design.time_index]
    unscaled_variances = np.diagonal(fit.unscaled_covariance, axis1=1, axis2=2)
    # A term that the ridge shrinks takes less than a whole degree of freedom.
    df = (weights > 0).sum(axis=1) - n_terms + (unscaled_variances * ridge).sum(axis=1)
    noise_sd = np.sqrt(((weights * residuals**2).sum(axis=1) + 1e-8) / np.maximum(df, 0.5))

    # Regress the residuals on time * the first harmonic at amplitude 1, to see whether it grows.
    first_coefficients = fit.coefficients[:, 2:4]
    first_harmonic = (first_coefficients[:, None] @ regressors[:, 2:4])[:, 0]
    amplitude = np.maximum(np.hypot(*first_coefficients.T), 1e-12)
    growth_term = first_harmonic * design.cycles / amplitude[:, None]
    cross_product = (design.sum_replicates(weights * residuals) * growth_term).sum(axis=1)
    return _HarmonicFit(
        slope=fit.coefficients[:, 1],
        harmonics=fit.coefficients[:, 2::2] + 1j * fit.coefficients[:, 3::2],
        noise_sd=noise_sd,
        standard_error=noise_sd * np.sqrt(unscaled_variances[:, 2:4].mean(axis=1)),
        growth=cross_product / ((time_weights * growth_term**2).sum(axis=1) + 0.1),
    )


def _higher_harmonics(harmonics: Array, angle: Array, amplitude: Array) -> dict[str, Array]:
    """Describe the wave's form: its higher harmonics, relative to the first's peak and size."""
    orders = np.arange(2, harmonics.shape[1] + 1)
    relative = harmonics[:, 1:] * np.exp(-1j * angle[:, None] * orders) / amplitude[:, None]
    columns = {}
    for name, coefficients in (("cosine", relative.real), ("sine", relative.imag)):
        for order, column in zip(orders, coefficients.T, strict=True):
            columns[f"harmonic_{order}_{name}"] = column
    return columns
