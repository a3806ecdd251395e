"""Simulated rows with no circadian rhythm, which a test may mistake for one.

Each simulator takes the samples' times, a number of rows and a generator, and returns values of
shape (rows, samples). Except in counts, the noise has an SD near 1.
"""

from collections.abc import Callable

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_wave

NoiseSimulator = Callable[[Array, int, np.random.Generator], Array]
AR1_COEFFICIENT = 0.5


def ar1(innovations: Array) -> Array:
    """Turn independent `innovations` (rows, times) into stationary AR(1) series."""
    series = innovations.copy()
    series[:, 0] /= np.sqrt(1 - AR1_COEFFICIENT**2)
    for column in range(1, series.shape[1]):
        series[:, column] += AR1_COEFFICIENT * series[:, column - 1]
    return series


def white_noise(times: Array, count: int, rng: np.random.Generator) -> Array:
    """Simulate independent standard normal noise."""
    return rng.standard_normal((count, len(times)))


def cosine_simulator(period: float) -> NoiseSimulator:
    """Make a simulator of noisy cosines with this period, and random peaks and amplitudes."""

    def simulate(times: Array, count: int, rng: np.random.Generator) -> Array:
        shape = cosine_wave(times, np.full(count, period), rng.uniform(0, period, count))
        return _random_amplitudes(count, rng) * shape + white_noise(times, count, rng)

    return simulate


def step_between_days(times: Array, count: int, rng: np.random.Generator) -> Array:
    """Simulate a jump in level after the first day, as if the days were separate batches."""
    after_first_day = times >= times[0] + DAY_H
    return 2 * _random_amplitudes(count, rng) * after_first_day + white_noise(times, count, rng)


def curved_trend(times: Array, count: int, rng: np.random.Generator) -> Array:
    """Simulate curved trends: parabolas, exponential decays and S-shapes, in equal numbers."""
    elapsed = (times - times[0]) / np.ptp(times)
    rate = rng.uniform(1, 6, (count, 1))
    shapes = [(2 * elapsed - 1) ** 2, np.exp(-rate * elapsed), np.tanh(rate * (elapsed - 0.5)) / 2]
    shape = np.choose(np.arange(count)[:, None] % len(shapes), shapes)
    return 2 * _random_amplitudes(count, rng) * shape + white_noise(times, count, rng)


def shared_noise(times: Array, count: int, rng: np.random.Generator) -> Array:
    """Simulate noise in which the replicates of a time share half their variance."""
    distinct, time_index = np.unique(times, return_inverse=True)
    shared = white_noise(distinct, count, rng)[:, time_index]
    return (shared + white_noise(times, count, rng)) / np.sqrt(2)


def autocorrelated_noise(times: Array, count: int, rng: np.random.Generator) -> Array:
    """Simulate AR(1) noise over the times. Any replicates share it, and add noise of SD 0.5."""
    distinct, time_index = np.unique(times, return_inverse=True)
    replicate_sd = 0.5 if len(distinct) < len(times) else 0.0
    shared = ar1(white_noise(distinct, count, rng))[:, time_index]
    return shared + replicate_sd * white_noise(times, count, rng)


def low_counts(times: Array, count: int, rng: np.random.Generator) -> Array:
    """Simulate negative binomial counts, with means of 3 to 300.

    The libraries' depth swings fourfold with the hour of the day.
    """
    levels = np.exp(rng.uniform(np.log(3), np.log(300), (count, 1)))
    depths = np.exp2(np.cos(2 * np.pi * times / DAY_H))
    size = 20  # The inverse of the dispersion.
    return rng.negative_binomial(size, size / (size + levels * depths)).astype(float)


def coarse_counts(times: Array, count: int, rng: np.random.Generator) -> Array:
    """Simulate Poisson counts near 3, which tie often.

    They are centred, so that `detect` does not take them for counts, and leaves them as they are.
    """
    return rng.poisson(3, (count, len(times))) - 3.0


def _random_amplitudes(count: int, rng: np.random.Generator) -> Array:
    """Draw a column of amplitudes of either sign, log-uniform from 1 to 10."""
    return 10 ** rng.random((count, 1)) * rng.choice([-1, 1], (count, 1))
