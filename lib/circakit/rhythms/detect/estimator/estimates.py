"""First estimates of period, peak and amplitude, which the MLP then corrects."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from circakit.rhythms.detect.estimator.bank import (
    HARMONIC_VARIANCES,
    LOWEST_EXPONENT,
    MODEL_PRIOR,
    STRENGTHS,
)
from circakit.rhythms.detect.estimator.bayes_factor import BayesFactor
from circakit.rhythms.detect.estimator.design import SamplingDesign
from circakit.stats.arrays import Array
from circakit.stats.regression import regress

# The priors of the first harmonic and the drift are widened, so that they are hardly shrunk.
WIDENING = 10
# In cycles. The MLP's corrections are in units of this SD, which must neither vanish nor wrap.
LEAST_PEAK_SD, MOST_PEAK_SD = 0.002, 0.2


class Estimates(NamedTuple):
    """Periods and peaks are in cycles, and peaks count from the middle of the span."""

    period: Array
    period_sd: Array
    peak: Array
    peak_sd: Array
    amplitude: Array
    shape: dict[str, Array]  # More columns that describe the fitted curve.


def estimate(level: BayesFactor, sloped: BayesFactor) -> Estimates:
    """One regression at the posterior's median period, with the posterior's priors and weights."""
    design, count = level.design, level.present.sum(axis=1)
    gain = np.log(level.scale**2 * level.robust.least_rss) - np.log(
        sloped.scale**2 * sloped.robust.least_rss
    )
    drifting = expit((count - 3) / 2 * gain - np.log(count) / 2 - 1) * design.drifts
    (flat, flat_weights), (tilted, tilted_weights) = _posterior(level), _posterior(sloped)
    posterior = flat + drifting * (tilted - flat)
    weights = flat_weights + drifting[:, None] * (tilted_weights - flat_weights)
    period, period_sd = _median_and_sd(1 / design.frequencies, posterior.sum(axis=0))
    strength = np.exp(np.log(STRENGTHS) @ posterior.sum(axis=1))

    coefficients, noise, peak_error, envelope = _fit_at_period(
        level.values, weights, design, period, strength, drifting
    )
    waves = coefficients[:, 2::2] + 1j * coefficients[:, 3::2]
    phase, amplitude = np.angle(waves[:, 0]), np.hypot(np.abs(waves[:, 0]), peak_error)
    turned = (
        waves[:, 1:]
        * np.exp(-1j * phase[:, None] * np.arange(2, waves.shape[1] + 1))
        / amplitude[:, None]
    )
    cycles = phase / (2 * np.pi)
    peak_sd = np.hypot(peak_error / amplitude / (2 * np.pi), cycles * period_sd)
    shape = {
        **{f"harmonic_{k}_cosine": each for k, each in enumerate(turned.real.T, 2)},
        **{f"harmonic_{k}_sine": each for k, each in enumerate(turned.imag.T, 2)},
        "log_noise_to_amplitude": np.log(noise / amplitude),
        "relative_amplitude_se": peak_error / amplitude,
        "drift_probability": drifting,
        "relative_slope": coefficients[:, 1] / amplitude,
        "relative_growth": envelope / amplitude,
        "phase": cycles,
        "phase_squared": 4 * cycles**2,
        "phase_near_wrap": np.exp(-(0.5 - np.abs(cycles)) / np.maximum(peak_sd, LEAST_PEAK_SD)),
        "log_strength": np.log(strength),
        "log_amplitude": np.log(amplitude) + np.log(count) / 2,
    }
    peak_sd = np.clip(peak_sd, LEAST_PEAK_SD, MOST_PEAK_SD)
    return Estimates(period, period_sd, cycles * period, peak_sd, amplitude * level.scale, shape)


def _posterior(factor: BayesFactor) -> tuple[Array, Array]:
    """Chances by strength, frequency and row; and each sample's expected weight."""
    both = np.array([factor.plain.rhythm, factor.robust.rhythm + factor.outlier_odds])
    top = both.reshape(-1, both.shape[-1]).max(axis=0)
    prior = (MODEL_PRIOR[:, :, None] * factor.design.flat_prior).astype(np.float32)
    chances = (np.exp(np.maximum(both - top, LOWEST_EXPONENT)) * prior[..., None]).sum(axis=2)
    chances /= chances.sum(axis=(0, 1, 2))
    outlying = chances[1].sum(axis=(0, 1))[:, None]
    return chances.sum(axis=0), np.where(factor.present, factor.weights**outlying, 0)


def _median_and_sd(grid: Array, chances: Array) -> tuple[Array, Array]:
    """Each grid point's chance is spread over the cell around it."""
    edges = np.concatenate([grid[:1], (grid[1:] + grid[:-1]) / 2, grid[-1:]])
    below = np.cumsum(chances, axis=0) - chances
    share = np.clip((0.5 - below) / np.maximum(chances, 1e-30), 0, 1)
    median = edges[0] + np.diff(edges) @ share
    variance = ((grid[:, None] - median) ** 2 * chances).sum(axis=0) + np.diff(
        grid
    ).mean() ** 2 / 12
    return median, np.sqrt(variance)


def _fit_at_period(
    values: Array,
    weights: Array,
    design: SamplingDesign,
    period: Array,
    strength: Array,
    drifting: Array,
) -> tuple[Array, Array, Array, Array]:
    """Coefficients, the noise, the first harmonic's standard error, and its growth per cycle."""
    x, time_weights = design.regressors(1 / period), design.by_time(weights)
    variances = (strength[:, None] * HARMONIC_VARIANCES * [WIDENING, 1, 1]).repeat(2, axis=1)
    slope_variance = WIDENING * drifting * strength + 1e-6
    ridge = np.column_stack([np.zeros(len(x)), 1 / slope_variance, 1 / variances])
    means = design.by_time(weights * values) / np.where(time_weights > 0, time_weights, 1)
    fit = regress(means, x, weights=time_weights, ridge=ridge, intercept=False)
    coefficients, inverse = fit.coefficients, fit.unscaled_covariance
    residuals = values - fit.fitted[:, design.slot]
    df = (
        (weights > 0).sum(axis=1) - x.shape[1] + (np.diagonal(inverse, 0, 1, 2) * ridge).sum(axis=1)
    )
    noise = np.sqrt(((weights * residuals**2).sum(axis=1) + 1e-8) / np.maximum(df, 0.5))
    error = noise * np.sqrt((inverse[:, 2, 2] + inverse[:, 3, 3]) / 2)
    wave = (coefficients[:, None, 2:4] @ x[:, 2:4])[:, 0]
    swell = wave * design.cycles / np.maximum(np.hypot(*coefficients[:, 2:4].T), 1e-12)[:, None]
    envelope = (design.by_time(weights * residuals) * swell).sum(axis=1)
    return coefficients, noise, error, envelope / ((time_weights * swell**2).sum(axis=1) + 0.1)
