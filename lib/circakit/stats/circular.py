"""Arithmetic on times of day."""

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design, peak_and_amplitude

DAY_H = 24.0


def circular_difference(a: Array, b: Array | float, period: Array | float = DAY_H) -> Array:
    """How far `a` is after `b`, the short way round."""
    return (a - b + period / 2) % period - period / 2


def circular_distance(a: Array, b: Array | float, period: Array | float = DAY_H) -> Array:
    return np.abs(circular_difference(a, b, period))


def to_circle(hours: Array) -> Array:
    """Rows of (cosine, sine)."""
    return cosine_design(hours, DAY_H).T


def from_circle(points: Array) -> Array:
    return peak_and_amplitude(points, DAY_H)[0]
