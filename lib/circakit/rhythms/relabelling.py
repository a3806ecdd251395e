"""What the sample checks must settle first: a study's own period, and any swapped time points."""

from itertools import combinations

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.circular import distance

# A cell culture runs free, by up to this share of a cycle. It takes this many cycles to show.
FREE_RUNNING, FEWEST_CYCLES, PERIODS = 1 / 6, 1.5, 17
FEWEST_TIMES, MOST_TIMES = 6, 25
FEWEST_JUDGES, MOST_JUDGES = 5, 100
# By how much, on a log scale, another period or order must cut the clearest rhythms' residuals.
PERIOD_GAIN, SWAP_GAIN = 0.2, np.log(2)


def design_of(cycles: Array, drift: bool) -> Array:
    """Samples by terms: a cosine, a sine, any drift, and a constant."""
    angle = 2 * np.pi * cycles
    return np.column_stack([np.cos(angle), np.sin(angle), *[cycles] * drift, np.ones(len(angle))])


def common_period(values: Array, times: Array, middle: float, drift: bool) -> float:
    """`values` are z-scores, and 0 where missing."""
    if np.ptp(times) < FEWEST_CYCLES * middle:
        return middle
    periods = middle * (1 + FREE_RUNNING * np.linspace(-1, 1, PERIODS))
    fits = np.array([_clarity(values, times / period, drift) for period in periods])
    return periods[fits.argmax()] if fits.max() > fits[PERIODS // 2] + PERIOD_GAIN else middle


def unswapped(values: Array, times: Array, period: float, drift: bool) -> Array:
    """The times, with two time points exchanged if that fits far better.

    All the replicates of a swapped time agree, so no sample stands out from the rest.
    """
    distinct = np.unique(times)
    if not FEWEST_TIMES <= len(distinct) <= MOST_TIMES:
        return times
    # With few rows to judge by, some exchange will fit well by chance.
    best, bar = times, _clarity(values, times / period, drift) + SWAP_GAIN + 5 / _judges(values)
    for a, b in combinations(distinct, 2):
        if distance(a, b, period) >= period / 8:
            other = np.select([times == a, times == b], [b, a], times)
            if (clarity := _clarity(values, other / period, drift)) > bar:
                best, bar = other, clarity
    return best


def _judges(values: Array) -> int:
    return int(np.clip(len(values) // 10, FEWEST_JUDGES, MOST_JUDGES))


def _clarity(values: Array, cycles: Array, drift: bool) -> float:
    """How far a cosine cuts the residuals of the rows that it fits best, on a log scale."""
    basis = np.linalg.qr(design_of(cycles, drift)[:, ::-1])[0]
    parts, total = (values @ basis) ** 2, np.einsum("rs,rs->r", values, values)
    without = total - parts[:, :-2].sum(axis=1) + 0.01 * total
    gains = np.log(without / (without - parts[:, -2:].sum(axis=1)))
    return float(np.partition(gains, -_judges(values))[-_judges(values) :].mean())
