"""How many conditions share each rhythm, and how well their peaks agree."""

from itertools import combinations

import numpy as np
import pandas as pd

from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance


def shared_rhythms(rhythmic: Array, peaks: Array, cycle: float) -> pd.DataFrame:
    """Give each feature's `rhythmic_in`, and `peak_gap_h`, from arrays of (conditions, features).

    The gap is the mean distance between two peaks, over the pairs of conditions that both have the
    rhythm. For peaks at random it is a quarter of a cycle, however many there are.
    """
    total = np.zeros(rhythmic.shape[1])
    for first, second in combinations(range(len(rhythmic)), 2):
        both = rhythmic[first] & rhythmic[second]
        total[both] += circular_distance(peaks[first, both], peaks[second, both], cycle)
    count = rhythmic.sum(axis=0)
    n_pairs = np.where(count > 1, count * (count - 1) / 2, np.nan)
    return pd.DataFrame({"rhythmic_in": count, "peak_gap_h": total / n_pairs})
