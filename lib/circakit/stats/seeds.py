"""One seed, and an independent random stream for each named purpose."""

from zlib import crc32

import numpy as np


def random_stream(seed: int, *purpose: str) -> np.random.Generator:
    """Return a random generator for one purpose.

    The same seed and purpose give the same numbers, whatever else runs and in any order.
    """
    return np.random.default_rng([seed, *(crc32(word.encode()) for word in purpose)])
