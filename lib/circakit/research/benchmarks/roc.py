"""ROC curves on one grid, so that they can be averaged and kept in small tables."""

import numpy as np
from sklearn.metrics import roc_curve

from circakit.stats.arrays import Array

# The false-positive rates at which every curve is read.
FALSE_POSITIVE_RATES = np.linspace(0, 1, 201)


def true_positive_rates(truth: Array, scores: Array) -> Array:
    """Interpolate the ROC curve of `scores` at each false-positive rate of the grid."""
    false_rates, true_rates, _ = roc_curve(truth, scores)
    return np.interp(FALSE_POSITIVE_RATES, false_rates, true_rates)
