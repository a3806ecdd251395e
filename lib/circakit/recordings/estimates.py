"""A rhythm's period, first peak, amplitude and damping, with 90% intervals."""

from math import log, tau
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from circakit.recordings.background import Series, background, baseline_of, matern, series_of
from circakit.recordings.binning import Bins
from circakit.recordings.search import Candidate, Wave, moved, slopes
from circakit.stats.arrays import Array
from circakit.stats.reml import RemlFit, VariancePenalty, reml, revived

LEVEL = 0.9
HARMONICS = (2, 3, 4)
ENVELOPE_H, WANDERING_H = 48, 60
SHORTEST_HALF_LIFE_H = 8
# The prior's power, and its scales for the harmonics, the envelope and the phase. Without those,
# a wandering envelope could stand in for the wave itself.
PRIOR_POWER, DEPARTURES = 0.06, (0.2, 0.2, 0.2, 0.02, 0.05)
MOST_ROUNDS, SETTLED_SE, SETTLED_LEVEL = 8, 0.2, 0.01
# As a share of the trace's variance. Real traces are so smooth that, without it, their finest
# details would outweigh their peaks and troughs.
MODEL_ERROR = 2e-3
OUTLIER_SD = 4
# With so few, simulated intervals need to be 1.4 times as wide as the linearised model says.
FEW_BINS = 16


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Rhythm(NamedTuple):
    period: Estimate
    first_peak: Estimate
    amplitude: Estimate  # At the trace's start.
    damping: Estimate  # Per hour.
    relative: bool  # Whether the amplitude is a share of the baseline, or in the trace's units.
    times: Array
    baseline: Array
    fitted: Array


def estimate(bins: Bins, series: Series, found: Candidate, stretch: float) -> Rhythm:
    """The model is linearised about the wave, and fitted again until the wave stays put."""
    wave, start = found.wave, bins.times[0]
    noise, _ = background(bins, series, stretch)
    coefficients = found.coefficients
    variances = np.append(found.variances, np.divide(DEPARTURES, 20))
    prior = VariancePenalty(PRIOR_POWER, np.append([np.inf] * len(noise), DEPARTURES), MODEL_ERROR)
    overtones = np.zeros((len(HARMONICS), 2))
    for round_ in range(MOST_ROUNDS):
        times = series.times
        terms, higher = wave.terms(times), [wave.terms(times, k) for k in HARMONICS]
        slope = slopes(times, terms, coefficients)
        for k, own, weights in zip(HARMONICS, higher, overtones, strict=True):
            slope[0] += k * slopes(times, own, weights)[0]
        design = np.vstack([series.line, terms, slope])
        kernels = np.concatenate([noise, _departures(times, terms, higher, coefficients, stretch)])
        fit = reml(series.values, design, kernels, variances, prior)
        shares = fit.variances[len(noise) :][: len(HARMONICS)] * (coefficients @ coefficients)
        overtones = shares[:, None] * (np.array(higher) @ fit.scores)
        coefficients, step = fit.coefficients[2:4], fit.coefficients[4:]
        variances = fit.variances
        before, wave = wave, moved(wave, step, times[-1], log(2) / (SHORTEST_HALF_LIFE_H * stretch))
        change = np.abs(np.subtract(wave, before)) / np.sqrt(np.diag(fit.covariance)[4:])
        # The transient can take part of the first cycle, which must not be divided out.
        baseline, level = baseline_of(series, kernels, fit), series.level
        settled = level is None or np.median(np.abs(baseline / level - 1)) < SETTLED_LEVEL
        if round_ == MOST_ROUNDS - 1 or (round_ and settled and change.max() < SETTLED_SE):
            break
        kept = (np.abs(fit.left_out_errors()) < OUTLIER_SD) | (round_ > 0) | (times == 0)
        bins, unit = bins.take(kept), series.unit
        if level is not None:
            level = np.clip(baseline, level / 2, 2 * level)[kept]
        series = series_of(bins, level)
        noise, _ = background(bins, series, stretch)
        coefficients, overtones = (own * unit / series.unit for own in (coefficients, overtones))

    baseline = baseline_of(series, kernels, fit, transient=True)
    shape = fit.coefficients[2:] @ design[2:]
    shape += variances[len(noise) :] @ (kernels[len(noise) :] @ fit.scores)
    fitted = baseline + series.restored(shape) - series.restored(0 * shape)
    flattening = np.exp(-((tau * wave.frequency) ** 2) * bins.time_variance / 2)
    # The intervals are those of this estimator under the noise that the trace really has.
    real = reml(series.values, design, kernels, revived(fit, kernels), VariancePenalty(*prior[:2]))
    covariance = fit.estimator @ np.tensordot(real.variances, kernels, 1) @ fit.estimator.T
    fit = real._replace(
        coefficients=fit.coefficients, covariance=covariance, estimator=fit.estimator
    )
    measures = _measures(fit, kernels, wave, start, series.unit / flattening)
    return Rhythm(*measures, series.level is not None, bins.times, baseline, fitted)


def _departures(
    times: Array, terms: Array, higher: list[Array], coefficients: Array, stretch: float
) -> list[Array]:
    """Kernels for how a real wave departs from a damped cosine: in shape, envelope and phase."""
    wave, square = coefficients @ terms, coefficients @ coefficients
    lags = np.abs(times[:, None] - times)
    return [
        *(square * own.T @ own for own in higher),
        np.outer(wave, wave) * matern(lags, ENVELOPE_H * stretch),
        square * terms.T @ terms * matern(lags, WANDERING_H * stretch),
    ]


def _measures(
    fit: RemlFit, kernels: Array, wave: Wave, start: float, unit: float
) -> tuple[Estimate, Estimate, Estimate, Estimate]:
    """By the delta method. The coefficients end with cosine, sine, frequency and damping."""
    cosine, sine = fit.coefficients[2:4]
    square, period = cosine**2 + sine**2, 1 / wave.frequency
    quantile = stdtrit(max(fit.degrees_of_freedom(kernels, np.eye(6)[4]), 2), (1 + LEVEL) / 2)
    quantile *= np.hypot(1, FEW_BINS / len(fit.scores))

    def around(value: float, *gradient: float) -> Array:
        variance = gradient @ fit.covariance[2:, 2:] @ gradient
        return value + quantile * np.sqrt(variance) * np.array([0, -1, 1])

    peak = (start + np.arctan2(sine, cosine) / tau * period) % period
    turn = period / tau / square
    return (
        Estimate(*around(period, 0, 0, -(period**2), 0)),
        Estimate(*around(peak, -sine * turn, cosine * turn, (start - peak) * period, 0)),
        Estimate(*unit * np.exp(around(log(square) / 2, cosine / square, sine / square, 0, 0))),
        Estimate(*around(wave.damping, 0, 0, 0, 1)),
    )
