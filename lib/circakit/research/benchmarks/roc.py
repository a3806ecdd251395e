"""ROC curves on one grid, so that they can be averaged and kept in small tables."""

import numpy as np
from sklearn.metrics import roc_curve

from circakit.stats.arrays import Array

GRID = np.linspace(0, 1, 201)


def true_positive_rates(truth: Array, scores: Array) -> Array:
    false, true, _ = roc_curve(truth, scores)
    return np.interp(GRID, false, true)
