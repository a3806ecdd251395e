"""Arithmetic on times of day."""

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design, peak_and_amplitude

DAY_H = 24.0


def circular_difference(a: Array, b: Array | float, period: Array | float = DAY_H) -> Array:
    """Return how far `a` is after `b`, the short way round: from -period / 2 to period / 2."""
    return (a - b + period / 2) % period - period / 2


def circular_distance(a: Array, b: Array | float, period: Array | float = DAY_H) -> Array:
    """Return how far apart `a` and `b` are, the short way round: from 0 to period / 2."""
    return np.abs(circular_difference(a, b, period))


def to_circle(hours: Array) -> Array:
    """Turn times of day, (n,), into points (cosine, sine) on the unit circle, (n, 2)."""
    return cosine_design(hours, DAY_H).T


def from_circle(points: Array) -> Array:
    """Turn points (cosine, sine), (..., 2), into the times of day towards which they point."""
    hours, _ = peak_and_amplitude(points, DAY_H)
    return hours
