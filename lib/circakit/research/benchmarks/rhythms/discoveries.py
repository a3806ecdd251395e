"""The MLPs' q-values and posterior probabilities (section 3.1.5), against the truth."""

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import posterior_probability, q_values


def discoveries(p_values: Array, periodic: Array) -> dict[str, float]:
    called, probability = q_values(p_values) < 0.05, posterior_probability(p_values)
    squared_errors = (probability - periodic) ** 2
    return {
        "called_at_q_0.05": called.sum(),
        "false_share": (called & ~periodic).sum() / max(called.sum(), 1),
        "periodic_share": periodic.mean(),
        "mean_pppe": probability.mean(),
        "pppe_brier": squared_errors.mean(),
        "pppe_brier_se": squared_errors.std() / np.sqrt(len(periodic)),
    }
