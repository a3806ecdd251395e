"""The cosine design that every model of a rhythm is built on."""

import numpy as np

from circakit.stats.arrays import Array


def cosine_design(
    times: Array,
    period: Array | float,
    harmonics: int = 1,
    *,
    intercept: bool = False,
    drift: bool = False,
) -> Array:
    """Build the design of a harmonic (cosinor) regression, of shape (terms, samples).

    The terms are any intercept, any drift, and then each harmonic's cosine and sine. The drift is
    `times` itself, so centre them to have the intercept at the middle of the span. An array of
    periods gives a design for each: (periods, terms, samples).
    """
    # Many rows share a few periods, and the exponential is the costly step.
    distinct_periods, period_index = np.unique(period, return_inverse=True)
    fundamental = np.exp(2j * np.pi * times / distinct_periods[:, None])
    terms = []
    if intercept:
        terms.append(np.ones(fundamental.shape))
    if drift:
        terms.append(np.broadcast_to(times, fundamental.shape))
    harmonic = fundamental
    for _ in range(harmonics):
        terms += [harmonic.real, harmonic.imag]
        harmonic = harmonic * fundamental
    return np.stack(terms, axis=1)[period_index.reshape(np.shape(period))]


def cosine_wave(times: Array, period: Array, peak: Array) -> Array:
    """Evaluate a cosine of amplitude 1 for each row's `period` and `peak`: (rows, samples)."""
    return np.cos(2 * np.pi * (times - peak[:, None]) / period[:, None])


def peak_and_amplitude(coefficients: Array, period: Array | float) -> tuple[Array, Array]:
    """Turn cosine and sine `coefficients`, (..., 2), into the time of the peak and the amplitude.

    The peak lies from 0 to `period`, and the amplitude is half the height from trough to peak.
    """
    cosine, sine = coefficients[..., 0], coefficients[..., 1]
    peak = np.arctan2(sine, cosine) / (2 * np.pi) % 1 * period
    return peak, np.hypot(cosine, sine)
