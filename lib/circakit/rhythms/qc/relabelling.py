"""Try other times for a whole study, to catch errors that no single sample would betray.

A labelling is an array of every sample's time, in cycles. `values` and `drift` are as in
`placement.py`, with 0 for a missing value.
"""

from itertools import combinations

import numpy as np

from circakit.rhythms.qc.placement import TIMING_ROWS, explained_ratios
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance
from circakit.stats.cosine import cosine_design

# Among fewer times any order is a rhythm; among more, the search for suspects finds a swapped one.
FEWEST_TIMES_TO_SWAP, MOST_TIMES_TO_SWAP = 6, 12
# Real studies with right labels gain up to 0.2 in rhythmicity from the best swap of two times.
LEAST_RHYTHMICITY_GAIN = 0.25


def best_labellings(values: Array, stated: Array, others: list[Array], drift: bool) -> list[Array]:
    """Return the `stated` labelling alone, or the best of the `others` if it fits far better.

    Any that tie with the best are returned with it.
    """
    labellings = [stated, *others]
    scores = _rhythmicity(values, labellings, drift)
    # A log ratio of sums of squares varies by chance as 1 / its degrees of freedom.
    chance_gain = 4 / (values.shape[1] - 3)
    if scores.max() - scores[0] < max(LEAST_RHYTHMICITY_GAIN, chance_gain):
        return [stated]
    return [labellings[index] for index in np.flatnonzero(np.isclose(scores, scores.max()))]


def time_point_swaps(cycles: Array, least_distance: float) -> list[Array]:
    """List the labellings that swap two whole time points, at least `least_distance` apart."""
    time_points = np.unique(cycles)
    if not FEWEST_TIMES_TO_SWAP <= len(time_points) <= MOST_TIMES_TO_SWAP:
        return []
    return [
        np.select([cycles == first, cycles == second], [second, first], cycles)
        for first, second in combinations(time_points, 2)
        if circular_distance(first, second, 1) >= least_distance - 1e-9
    ]


def _rhythmicity(values: Array, labellings: list[Array], drift: bool) -> Array:
    """Return, for each labelling, the mean log ratio by which a cosine cuts its best rows' RSS."""
    designs = np.array([cosine_design(cycles, 1, drift=drift) for cycles in labellings])
    ratios = explained_ratios(values, designs)
    count = min(TIMING_ROWS // 2, len(values))
    return np.log1p(np.partition(ratios, -count, axis=1)[:, -count:]).mean(axis=1)
