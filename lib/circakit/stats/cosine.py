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
    """Terms by samples: any intercept, any drift, then each harmonic's cosine and sine.

    An array of periods gives a design for each, along a first axis. The drift is `times` itself,
    so centre them to have the intercept at the middle of the span.
    """
    # Many rows share a few periods, and the exponential is the costly step.
    distinct, which = np.unique(period, return_inverse=True)
    wave = first = np.exp(2j * np.pi * times / distinct[:, None])
    terms = [np.ones(wave.shape)] * intercept + [np.broadcast_to(times, wave.shape)] * drift
    for _ in range(harmonics):
        terms, wave = [*terms, wave.real, wave.imag], wave * first
    return np.stack(terms, axis=1)[which.reshape(np.shape(period))]


def cosine_wave(times: Array, period: Array, peak: Array) -> Array:
    """A row of amplitude 1 for each period and peak."""
    return np.cos(2 * np.pi * (times - peak[:, None]) / period[:, None])


def peak_and_amplitude(coefficients: Array, period: Array | float) -> tuple[Array, Array]:
    """Of the waves whose cosine and sine coefficients lie along the last axis."""
    cosine, sine = coefficients[..., 0], coefficients[..., 1]
    return np.arctan2(sine, cosine) / (2 * np.pi) % 1 * period, np.hypot(cosine, sine)
