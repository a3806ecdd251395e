"""How many of a densely sampled study's rhythms does each detector recover from a sparse design?

The data are hughes2009's hourly samples of liver. The detectors get one sample every 4 h, and a
cosinor on the remaining samples says which rows are truly rhythmic.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.splits import compare_methods
from circakit.rhythms.baselines.cosinor import cosinor
from circakit.rhythms.fits import Detector
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values

THINNED_STEP_H = 4
# Both cut-offs are strict, so that the truth and each method's calls hold few false rhythms.
TRUE_RHYTHM_Q = 0.01
SHUFFLED_PASS_RATE = 0.01


def thinning_table(
    values: Array, times: Array, detectors: Mapping[str, Detector], rng: np.random.Generator
) -> pd.DataFrame:
    """Count each method's recovered rhythms: a row for each starting hour, and one for the mean.

    `values` is (rows, samples). Each method's cut-off is set to pass 1% of the rows whose samples
    are shuffled in time, so that the methods are compared at the same false-positive rate.
    """
    offsets = times % THINNED_STEP_H
    rows = {}
    for offset in np.unique(offsets):
        kept = offsets == offset
        p_values = cosinor(values[:, ~kept], times[~kept], CIRCADIAN).p_value
        rhythmic = q_values(p_values) < TRUE_RHYTHM_Q
        thinned = values[:, kept]
        # In one table, so that a detector that learns from the table treats both halves alike.
        with_shuffled = np.vstack([thinned, rng.permuted(thinned, axis=1)])
        row = {"rhythmic": rhythmic.sum()}
        for method, detector in detectors.items():
            scores = detector(with_shuffled, times[kept], CIRCADIAN).score
            real_scores, shuffled_scores = scores.reshape(2, -1)
            cut_off = np.quantile(shuffled_scores, 1 - SHUFFLED_PASS_RATE)
            row[method] = (real_scores[rhythmic] > cut_off).sum()
        rows[f"from {times[kept][0]:g} h"] = row
    table = pd.DataFrame.from_dict(rows, orient="index")
    mean = {"rhythmic": table.rhythmic.mean()} | compare_methods(table[list(detectors)], [OURS])
    return pd.concat([table, pd.DataFrame([mean], index=["mean"])]).reset_index(names="thinning")
