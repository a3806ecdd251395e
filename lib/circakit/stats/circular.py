"""Arithmetic on times of day."""

import numpy as np

from circakit.stats.arrays import Array

DAY_H = 24.0


def signed_gap(a: Array, b: Array | float, period: Array | float = DAY_H) -> Array:
    """How far `a` is after `b`, the short way round."""
    return (a - b + period / 2) % period - period / 2


def distance(a: Array, b: Array | float, period: Array | float = DAY_H) -> Array:
    return np.abs(signed_gap(a, b, period))


def to_circle(hours: Array) -> Array:
    """Rows of (cosine, sine)."""
    angle = 2 * np.pi * hours / DAY_H
    return np.column_stack([np.cos(angle), np.sin(angle)])


def from_circle(points: Array) -> Array:
    return np.arctan2(points[:, 1], points[:, 0]) * DAY_H / (2 * np.pi) % DAY_H
