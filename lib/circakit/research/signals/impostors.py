"""Rows with no circadian rhythm that a test may take for one. The noise has an SD near 1."""

from collections.abc import Callable

import numpy as np

from circakit.research.signals.formulas import ar1
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_wave

Draw = Callable[[Array, int, np.random.Generator], Array]


def white(times: Array, count: int, rng: np.random.Generator) -> Array:
    return rng.standard_normal((count, len(times)))


def wave(period: float) -> Draw:
    def draw(times: Array, count: int, rng: np.random.Generator) -> Array:
        shape = cosine_wave(times, np.full(count, period), rng.uniform(0, period, count))
        return _sizes(count, rng) * shape + white(times, count, rng)

    return draw


def step(times: Array, count: int, rng: np.random.Generator) -> Array:
    return 2 * _sizes(count, rng) * (times >= times[0] + DAY_H) + white(times, count, rng)


def curve(times: Array, count: int, rng: np.random.Generator) -> Array:
    """Parabolas, decays and S-shapes, in equal numbers."""
    x, rate = (times - times[0]) / np.ptp(times), rng.uniform(1, 6, (count, 1))
    shapes = [(2 * x - 1) ** 2, np.exp(-rate * x), np.tanh(rate * (x - 0.5)) / 2]
    shape = np.choose(np.arange(count)[:, None] % len(shapes), shapes)
    return 2 * _sizes(count, rng) * shape + white(times, count, rng)


def shared_noise(times: Array, count: int, rng: np.random.Generator) -> Array:
    """Replicates share half their variance."""
    distinct, slot = np.unique(times, return_inverse=True)
    return (white(distinct, count, rng)[:, slot] + white(times, count, rng)) / np.sqrt(2)


def autocorrelated(times: Array, count: int, rng: np.random.Generator) -> Array:
    """AR(1) from each time to the next. Replicates share it, and add half as much of their own."""
    distinct, slot = np.unique(times, return_inverse=True)
    own = (len(distinct) < len(times)) / 2
    return ar1(white(distinct, count, rng))[:, slot] + own * white(times, count, rng)


def low_counts(times: Array, count: int, rng: np.random.Generator) -> Array:
    """Means of 3 to 300, in libraries whose depth swings fourfold with the hour."""
    means = np.exp(rng.uniform(np.log(3), np.log(300), (count, 1)))
    means = means * np.exp2(np.cos(2 * np.pi * times / DAY_H))
    return rng.negative_binomial(20, 20 / (20 + means)).astype(float)


def coarse(times: Array, count: int, rng: np.random.Generator) -> Array:
    """Counts near 3, which tie often; centred, so that `detect` takes them as they are."""
    return rng.poisson(3, (count, len(times))) - 3.0


def _sizes(count: int, rng: np.random.Generator) -> Array:
    """Amplitudes of 1 to 10 times the noise, of either sign."""
    return 10 ** rng.random((count, 1)) * rng.choice([-1, 1], (count, 1))
