"""A dense real study, thinned: how many of the rhythms in its other samples are recovered."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.splits import contrast
from circakit.rhythms.baselines.cosinor import cosinor
from circakit.rhythms.fits import Detector
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values

# The usual step of a study, and strict cut-offs, so that the truth and each method's calls hold few
# false rhythms.
STEP_H, TRUE_Q, SHUFFLED_SHARE = 4, 0.01, 0.01


def recovered(
    dense: Array, times: Array, detectors: Mapping[str, Detector], rng: np.random.Generator
) -> pd.DataFrame:
    """A row for each way to thin to every 4 h, and one for their mean.

    Each method's cut-off passes 1% of the rows whose samples are shuffled in time.
    """
    offsets, rows = times % STEP_H, {}
    for offset in np.unique(offsets):
        kept = offsets == offset
        p_values = cosinor(dense[:, ~kept], times[~kept], CIRCADIAN).p_value
        rhythmic, values = q_values(p_values) < TRUE_Q, dense[:, kept]
        # In one table, so that a detector that learns from the table treats both halves alike.
        both, row = np.vstack([values, rng.permuted(values, axis=1)]), {"rhythmic": rhythmic.sum()}
        for name, fit in detectors.items():
            real, shuffled = fit(both, times[kept], CIRCADIAN).score.reshape(2, -1)
            row[name] = (real[rhythmic] > np.quantile(shuffled, 1 - SHUFFLED_SHARE)).sum()
        rows[f"from {times[kept][0]:g} h"] = row
    table = pd.DataFrame.from_dict(rows, orient="index")
    mean = {"rhythmic": table.rhythmic.mean()} | contrast(table[list(detectors)], [OURS])
    return pd.concat([table, pd.DataFrame([mean], ["mean"])]).reset_index(names="thinning")
