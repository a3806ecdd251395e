"""The null distribution of the Jonckheere-Terpstra statistic, for JTK_CYCLE."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtr

from circakit.stats.arrays import Array

# Past this many samples the count of orderings overflows a double, and MetaCycle approximates.
MOST_SAMPLES_FOR_EXACT_P = 170


def jonckheere_p_values(kendall_s: Array, replicates: tuple[int, ...]) -> Array:
    """Return the two-sided p-value of each Kendall's S, given the replicates at each time."""
    n = sum(replicates)
    sizes = np.array(replicates)
    n_pairs = (n**2 - int((sizes**2).sum())) // 2  # Of samples at different times.
    statistic = (np.abs(kendall_s) + n_pairs) / 2
    if n > MOST_SAMPLES_FOR_EXACT_P:
        variance = (n**2 * (2 * n + 3) - (sizes**2 * (2 * sizes + 3)).sum()) / 72
        p = 2 * ndtr(-(statistic - 0.5 - n_pairs / 2) / np.sqrt(variance))
    else:
        # Twice the tail. Ties can leave the statistic halfway, so its neighbours are averaged.
        tail = _upper_tail(replicates)
        p = tail[np.floor(statistic).astype(int)] + tail[np.ceil(statistic).astype(int)]
    return np.where(kendall_s == 0, 1.0, p)


@lru_cache(maxsize=1024)
def _upper_tail(replicates: tuple[int, ...]) -> Array:
    """Return P(statistic >= j) for every j from 0.

    The statistic is a sum of independent Mann-Whitney counts: of each time against those before.
    """
    probabilities = np.ones(1)
    n_earlier = 0
    for size in replicates:
        probabilities = np.convolve(probabilities, _mann_whitney(n_earlier, size))
        n_earlier += size
    return np.cumsum(probabilities[::-1])[::-1]


@lru_cache(maxsize=16384)
def _mann_whitney(m: int, n: int) -> Array:
    """Return the probability of each value of U, for groups of `m` and `n` samples.

    The recursion is on which group holds the largest value (Mann and Whitney 1947).
    """
    if m == 0 or n == 0:
        return np.ones(1)
    probabilities = np.zeros(m * n + 1)
    probabilities[: (m - 1) * n + 1] = _mann_whitney(m - 1, n) * m / (m + n)
    probabilities[m:] += _mann_whitney(m, n - 1) * n / (m + n)
    return probabilities
