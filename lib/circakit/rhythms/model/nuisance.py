"""What a row may do besides follow a rhythm in the range: drift, bend, step, or beat faster."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import orthonormal_basis, residualise

# Variances of a background's terms, in units of the noise's: faint, plain, and overwhelming.
STRENGTHS = (0.3, 6.0, 1000.0)
# Each degree of a curve past the second has this share of the variance of the one before.
CURVE_DECAY, HIGHEST_DEGREE = 0.1, 8
# Over more cycles than this, a step is too small a part of the span to pass for a rhythm.
MOST_STEPS = 12
STEEPNESS = (2, 4)
# A harmonic with less than this share of itself outside the wave is an alias of the wave.
LEAST_DISTINCT = 0.2
EXCERPT_CYCLES, EXCERPT_SAMPLES, RUN = 12, 600, 20


class NuisanceModel(NamedTuple):
    """Random terms, by their places in the list of all of them."""

    places: Array
    variances: Array
    prior: float


def nuisance_models(
    times: Array, periods: PeriodRange, *, faint_harmonics: bool = True
) -> tuple[Array, list[NuisanceModel]]:
    """All the terms, and the backgrounds that these times can tell from a rhythm.

    Faint harmonics look just like noise that replicates share, and must give way to it.
    """
    harmonics, trend = harmonic_terms(times, periods), trend_terms(times, periods)
    days = step_terms(times, periods)
    terms = [harmonics, trend, *days]
    ends = np.cumsum([len(each) for each in terms])
    fast, slow, *stepped = np.split(np.arange(ends[-1]), ends[:-1])
    decay = CURVE_DECAY ** np.maximum(np.arange(len(slow)) - 1, 0)
    kinds = [(fast, np.ones(len(fast)), 0.15), (slow[:1], decay[:1], 0.15)]
    if len(slow) > 1:
        kinds += [(slow, decay, 0.1), (slow, np.sqrt(decay), 0.05)]
    kinds += [(own, np.ones(len(own)), 0.2 / len(days)) for own in stepped]
    found = [NuisanceModel(fast[:0], decay[:0], 0.5)]
    found += [
        NuisanceModel(places, strength * shape, prior / len(STRENGTHS))
        for places, shape, prior in kinds
        for strength in STRENGTHS
        if len(places) and (faint_harmonics or places is not fast or strength > STRENGTHS[0])
    ]
    if len(fast) and len(slow):
        shape = np.append(np.ones(len(fast)), 10 * decay)
        found += [NuisanceModel(np.append(fast, slow), each * shape, 0.01) for each in (2, 1e4)]
    return np.vstack(terms), found


def harmonic_terms(times: Array, periods: PeriodRange, orders: tuple[int, ...] = (2, 3)) -> Array:
    """Waves of a half and a third of the cycle, unless they lie in the range or alias into it."""
    wave = cosine_design(times, periods.cycle, intercept=True)
    found = [wave[:0]]
    for order in orders:
        own = cosine_design(times, periods.cycle / order)
        distinct = (residualise(own, wave) ** 2).sum() > LEAST_DISTINCT * len(times)
        if distinct and periods.cycle / order < periods.shortest:
            found.append(own)
    return np.vstack(found)


def trend_terms(times: Array, periods: PeriodRange) -> Array:
    """Legendre polynomials of unit size: none within a cycle, and a line within one and a half."""
    degree = int(periods.can_tell_drift(times))
    if periods.repeats(times):
        degree = min(int(2 * np.ptp(times) / periods.cycle) + 2, HIGHEST_DEGREE)
    places = 2 * (times - times.min()) / np.ptp(times) - 1
    return (legvander(places, degree) * np.sqrt(2 * np.arange(degree + 1) + 1)).T[1:]


def step_terms(times: Array, periods: PeriodRange) -> list[Array]:
    """A level for each day, counted from hour 0 or from the first sample; and a gradual step.

    A sample at midnight may close one day or open the next.
    """
    if not periods.repeats(times) or np.ptp(times) > MOST_STEPS * periods.cycle:
        return []
    found = {}
    for start in (0, times.min()):
        cycles = ((times - start) / periods.cycle).round(9)
        for days in (np.floor(cycles), np.ceil(cycles)):
            day = np.unique(days, return_inverse=True)[1]
            # A first or last time that stands alone belongs with its neighbours.
            low, high = (np.ptp(times[day == end]) == 0 for end in (0, day.max()))
            day = np.clip(day, low, day.max() - high) - low
            found[day.tobytes()] = np.sqrt(2) * (day == np.arange(day.max() + 1)[:, None])
    places = 2 * (times - times.min()) / np.ptp(times) - 1
    return [*found.values(), np.tanh(np.outer(STEEPNESS, places))]


def excerpt_of_long_series(times: Array, periods: PeriodRange) -> Array:
    """The places of enough samples to show a long series' noise and period, for bounded work.

    They are from its first cycles, in runs, so that both near and far pairs are among them.
    """
    early = np.flatnonzero(times <= times[0] + EXCERPT_CYCLES * periods.cycle)
    return early[early // RUN % -(-len(early) // EXCERPT_SAMPLES) == 0]


def rhythm_basis(times: Array, periods: PeriodRange) -> Array:
    """Terms that can hold any wave in the range. Within a cycle or so, one wave stands for all."""
    if not periods.repeats(times):
        return cosine_design(times, periods.cycle)
    waves = cosine_design(times, periods.grid(times, 4)).reshape(-1, len(times))
    return orthonormal_basis(waves - waves.mean(axis=1, keepdims=True), 0.1)
