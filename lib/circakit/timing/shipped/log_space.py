"""Sums of probabilities that are held as logs.

scipy.special has both functions, but importing it would take a seventh of `clock`'s time.
"""

import numpy as np

from circakit.stats.arrays import Array


def log_sum(logs: Array, axis: int = -1) -> Array:
    """Give the log of the sum of exp(`logs`) along an axis, without overflow."""
    largest = logs.max(axis=axis, keepdims=True)
    return largest.squeeze(axis) + np.log(np.exp(logs - largest).sum(axis=axis))


def probabilities(logs: Array) -> Array:
    """Turn log weights into probabilities that sum to 1 along the last axis."""
    return np.exp(logs - log_sum(logs)[..., None])
