"""A rhythm's period, first peak, amplitude and damping, with 90% intervals.

The fixed effects are a line and a damped cosine. The random effects are the background, and the
ways in which a real wave departs from that cosine. docs/methods-period.md has the model.
"""

from math import log, tau
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from circakit.recordings.background import (
    ScaledTrace,
    background_kernels,
    matern,
    predict_baseline,
    scale_trace,
)
from circakit.recordings.binning import Bins
from circakit.recordings.search import DampedWave, WaveFit, step_wave, wave_derivatives
from circakit.stats.arrays import Array
from circakit.stats.reml import RemlFit, VariancePenalty, reml, restart_variances

COVERAGE = 0.9  # The share of the time that an interval should cover the truth.
# The departures from a cosine: these harmonics, and a wandering of the envelope and of the phase.
HIGHER_HARMONICS = (2, 3, 4)
ENVELOPE_WANDERING_H = 48
PHASE_WANDERING_H = 60
SHORTEST_HALF_LIFE_H = 8
# The penalty on the variances, with a scale for each departure, in the order above. Without those
# scales, a wandering envelope could stand in for the wave itself.
PENALTY_POWER = 0.06
DEPARTURE_SCALES = (0.2, 0.2, 0.2, 0.02, 0.05)
# The fit has settled when the wave moves by less than this many standard errors, and the baseline
# by less than this share.
SETTLED_SE = 0.2
SETTLED_BASELINE = 0.01
MOST_LINEARISATIONS = 8
# A white noise that the weights assume, as a share of the trace's variance. Real traces are so
# smooth that, without it, their finest details would outweigh their peaks and troughs.
MODEL_ERROR = 2e-3
# A bin is an outlier if it is this many standard errors from what the others predict.
OUTLYING_BIN_SD = 4
# An empirical correction. With so few bins, simulated intervals need to be 1.4 times as wide as the
# linearised model says.
FEW_BINS = 16


class RhythmParameter(NamedTuple):
    """The estimate of one of a rhythm's parameters, and the ends of its interval."""

    value: float
    low: float
    high: float


class Rhythm(NamedTuple):
    """One trace's rhythm, with the curves that draw its fit."""

    period: RhythmParameter
    first_peak: RhythmParameter
    amplitude: RhythmParameter  # At the trace's start.
    damping: RhythmParameter  # Per hour.
    relative: bool  # Whether the amplitude is a share of the baseline, or in the trace's units.
    times: Array  # (bins,) As are the next two, which are in the trace's units.
    baseline: Array
    fitted: Array


def estimate_rhythm(bins: Bins, trace: ScaledTrace, start: WaveFit, time_scale: float) -> Rhythm:
    """Estimate a trace's rhythm, from the wave that the search found.

    Each round linearises the model in the wave's frequency and damping, fits it by REML, and moves
    the wave (a Gauss-Newton step). It then scales the trace afresh, by the fitted baseline. If the
    fit has not settled by the last round, that round's is used, with no warning.
    """
    wave = start.wave
    coefficients = start.coefficients
    first_time = bins.times[0]
    fastest_damping = log(2) / (SHORTEST_HALF_LIFE_H * time_scale)
    background, _ = background_kernels(bins, trace, time_scale)
    n_background = len(background)
    variances = np.append(start.variances, np.divide(DEPARTURE_SCALES, 20))
    scales = np.append([np.inf] * n_background, DEPARTURE_SCALES)
    penalty = VariancePenalty(PENALTY_POWER, scales, nugget=MODEL_ERROR)
    harmonic_coefficients = np.zeros((len(HIGHER_HARMONICS), 2))

    for iteration in range(MOST_LINEARISATIONS):
        times = trace.times
        terms = wave.terms(times)
        harmonic_terms = [wave.terms(times, harmonic) for harmonic in HIGHER_HARMONICS]
        derivatives = wave_derivatives(times, terms, coefficients)
        # The harmonics move with the frequency too.
        for i, harmonic in enumerate(HIGHER_HARMONICS):
            by_frequency, _ = wave_derivatives(times, harmonic_terms[i], harmonic_coefficients[i])
            derivatives[0] += harmonic * by_frequency
        # The terms: intercept, slope, cosine, sine, change of frequency, change of damping.
        design = np.vstack([trace.line, terms, derivatives])
        departures = _departure_kernels(times, terms, harmonic_terms, coefficients, time_scale)
        kernels = np.concatenate([background, departures])
        fit = reml(trace.values, design, kernels, variances, penalty)

        variances = fit.variances
        harmonic_shares = variances[n_background:][: len(HIGHER_HARMONICS)]
        harmonic_variances = harmonic_shares * (coefficients @ coefficients)
        harmonic_coefficients = harmonic_variances[:, None] * (
            np.array(harmonic_terms) @ fit.weighted_residuals
        )
        coefficients = fit.coefficients[2:4]
        previous_wave = wave
        wave = step_wave(wave, fit.coefficients[4:], times[-1], fastest_damping)

        movement = np.abs(np.subtract(wave, previous_wave)) / np.sqrt(np.diag(fit.covariance)[4:])
        # The transient can take part of the first cycle, which must not be divided out.
        baseline = predict_baseline(trace, kernels, fit)
        level = trace.level
        level_settled = level is None or np.median(np.abs(baseline / level - 1)) < SETTLED_BASELINE
        settled = iteration > 0 and level_settled and movement.max() < SETTLED_SE
        if settled or iteration == MOST_LINEARISATIONS - 1:
            break

        # Only the first round drops outliers, and never the first bin, from which times count.
        kept = np.ones(len(times), bool)
        if iteration == 0:
            kept = (np.abs(fit.leave_one_out_errors()) < OUTLYING_BIN_SD) | (times == 0)
        bins = bins.take(kept)
        if level is not None:
            level = np.clip(baseline, level / 2, 2 * level)[kept]
        previous_sd = trace.sd
        trace = scale_trace(bins, level)
        background, _ = background_kernels(bins, trace, time_scale)
        coefficients = coefficients * previous_sd / trace.sd
        harmonic_coefficients = harmonic_coefficients * previous_sd / trace.sd

    baseline = predict_baseline(trace, kernels, fit, with_transient=True)
    waveform = fit.coefficients[2:] @ design[2:]
    waveform += variances[n_background:] @ (kernels[n_background:] @ fit.weighted_residuals)
    fitted = baseline + trace.to_trace_units(waveform) - trace.to_trace_units(0 * waveform)

    # The weights assumed MODEL_ERROR. The intervals are those of the same estimator under the noise
    # that the trace really has, so fit the variances again without it: a sandwich covariance.
    penalty = VariancePenalty(PENALTY_POWER, scales)
    noise_fit = reml(trace.values, design, kernels, restart_variances(fit, kernels), penalty)
    covariance = fit.estimator @ np.tensordot(noise_fit.variances, kernels, 1) @ fit.estimator.T
    fit = noise_fit._replace(
        coefficients=fit.coefficients, covariance=covariance, estimator=fit.estimator
    )
    flattening = np.exp(-((tau * wave.frequency) ** 2) * bins.time_variance / 2)  # By the binning.
    parameters = _rhythm_parameters(fit, kernels, wave, first_time, trace.sd / flattening)
    return Rhythm(
        *parameters,
        relative=trace.level is not None,
        times=bins.times,
        baseline=baseline,
        fitted=fitted,
    )


def _departure_kernels(
    times: Array, terms: Array, harmonic_terms: list[Array], coefficients: Array, time_scale: float
) -> list[Array]:
    """Build kernels for how a real wave departs from a damped cosine: in shape, envelope and phase.

    Each is (bins, bins), and is scaled so that its variance is relative to the wave's size.
    """
    cosine = coefficients @ terms
    squared_amplitude = coefficients @ coefficients
    lags = np.abs(times[:, None] - times)
    return [
        *(squared_amplitude * harmonic.T @ harmonic for harmonic in harmonic_terms),
        np.outer(cosine, cosine) * matern(lags, ENVELOPE_WANDERING_H * time_scale),
        squared_amplitude * terms.T @ terms * matern(lags, PHASE_WANDERING_H * time_scale),
    ]


def _rhythm_parameters(
    fit: RemlFit, kernels: Array, wave: DampedWave, first_time: float, amplitude_scale: float
) -> tuple[RhythmParameter, RhythmParameter, RhythmParameter, RhythmParameter]:
    """Give the period, first peak, amplitude and damping, with intervals by the delta method.

    All four use the t quantile at the degrees of freedom of the frequency.
    """
    cosine, sine = fit.coefficients[2:4]
    squared_amplitude = cosine**2 + sine**2
    period = 1 / wave.frequency
    df = max(fit.degrees_of_freedom(kernels, contrast=np.eye(6)[4]), 2)
    quantile = stdtrit(df, (1 + COVERAGE) / 2) * np.hypot(1, FEW_BINS / len(fit.weighted_residuals))

    def with_interval(value: float, gradient: list[float]) -> Array:
        """Give (value, low, high). The gradient is by cosine, sine, frequency and damping."""
        variance = gradient @ fit.covariance[2:, 2:] @ gradient
        return value + quantile * np.sqrt(variance) * np.array([0, -1, 1])

    peak = (first_time + np.arctan2(sine, cosine) / tau * period) % period
    peak_scale = period / tau / squared_amplitude
    peak_gradient = [-sine * peak_scale, cosine * peak_scale, (first_time - peak) * period, 0]
    log_amplitude = with_interval(
        log(squared_amplitude) / 2, [cosine / squared_amplitude, sine / squared_amplitude, 0, 0]
    )
    return (
        RhythmParameter(*with_interval(period, [0, 0, -(period**2), 0])),
        RhythmParameter(*with_interval(peak, peak_gradient)),
        RhythmParameter(*amplitude_scale * np.exp(log_amplitude)),
        RhythmParameter(*with_interval(wave.damping, [0, 0, 0, 1])),
    )
