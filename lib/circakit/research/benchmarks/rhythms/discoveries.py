"""Do BIO_CYCLE's q-values and posterior probabilities (its section 3.1.5) mean what they say?

The data are the paper's synthetic test sets.
"""

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import posterior_probability, q_values


def discovery_measures(p_values: Array, periodic: Array) -> dict[str, float]:
    """Make the row of one MLP on one test set, from its p-values and the truth, both (signals,).

    `false_share` should be under 0.05. The posterior probability of periodic expression (PPPE)
    should average `periodic_share`, and have a small Brier score.
    """
    called = q_values(p_values) < 0.05
    probability = posterior_probability(p_values)
    squared_errors = (probability - periodic) ** 2
    return {
        "called_at_q_0.05": called.sum(),
        "false_share": (called & ~periodic).sum() / max(called.sum(), 1),
        "periodic_share": periodic.mean(),
        "mean_pppe": probability.mean(),
        "pppe_brier": squared_errors.mean(),
        "pppe_brier_se": squared_errors.std() / np.sqrt(len(periodic)),
    }
