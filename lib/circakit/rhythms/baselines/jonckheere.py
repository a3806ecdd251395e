"""The null distribution of the Jonckheere-Terpstra statistic."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtr

from circakit.stats.arrays import Array

# Past this many samples the count of orderings overflows a double, and MetaCycle approximates.
MOST_FOR_EXACT = 170


def two_sided_p(s: Array, sizes: tuple[int, ...]) -> Array:
    """The p-value of each Kendall's S, given the number of replicates at each time."""
    n, groups = sum(sizes), np.array(sizes)
    most = (n**2 - int((groups**2).sum())) // 2
    statistic = (np.abs(s) + most) / 2
    if n > MOST_FOR_EXACT:
        variance = (n**2 * (2 * n + 3) - (groups**2 * (2 * groups + 3)).sum()) / 72
        p = 2 * ndtr(-(statistic - 0.5 - most / 2) / np.sqrt(variance))
    else:
        tail = _upper_tail(sizes)
        p = tail[np.floor(statistic).astype(int)] + tail[np.ceil(statistic).astype(int)]
    return np.where(s == 0, 1.0, p)


@lru_cache(maxsize=1024)
def _upper_tail(sizes: tuple[int, ...]) -> Array:
    """P(statistic >= j). Each group adds an independent Mann-Whitney count against those before."""
    chances, earlier = np.ones(1), 0
    for size in sizes:
        chances = np.convolve(chances, _mann_whitney(earlier, size))
        earlier += size
    return np.cumsum(chances[::-1])[::-1]


@lru_cache(maxsize=16384)
def _mann_whitney(m: int, n: int) -> Array:
    """The chance of each U. The largest value is in one group or the other, which recurses."""
    if m == 0 or n == 0:
        return np.ones(1)
    chances = np.zeros(m * n + 1)
    chances[: (m - 1) * n + 1] = _mann_whitney(m - 1, n) * m / (m + n)
    chances[m:] += _mann_whitney(m, n - 1) * n / (m + n)
    return chances
