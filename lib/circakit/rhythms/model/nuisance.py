"""Nuisance terms: what a row may do with time, besides follow a rhythm in the period range.

It may drift, bend, step from one day to the next, or beat at a half or a third of the cycle. Each
of these can pass for part of a rhythm. So each is offered as a model of random terms, which is
fitted beside the cosine.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import residualise

# Variances of a model's terms, in units of the noise's: faint, plain, and overwhelming.
STRENGTHS = (0.3, 6.0, 1000.0)
NO_NUISANCE_PRIOR = 0.5
# The third harmonic has this share of the variance of the second.
HARMONIC_DECAY = 0.2
# Each degree of a curve past the second has this share of the variance of the one before.
CURVE_DECAY, HIGHEST_DEGREE = 0.1, 8
# Over more cycles than this, a step is too small a part of the span to pass for a rhythm.
MOST_STEPS = 12
# A gradual step is tanh(steepness * x), where x runs from -1 to 1 over the span.
STEEPNESS = (2, 4)
# A harmonic with less than this share of itself outside the wave is an alias of the wave.
LEAST_DISTINCT = 0.2
FEWEST_DF_BESIDE_SHAPES = 6
EXCERPT_CYCLES, EXCERPT_TIMES, EXCERPT_RUN = 12, 600, 20


class NuisanceModel(NamedTuple):
    """One thing that a row may do, as terms whose coefficients are normal about zero."""

    terms: Array  # Indices into the stack of all nuisance terms.
    variances: Array  # Of each term's coefficient, in units of the noise's variance.
    prior: float  # Its chance before the table is seen, relative to the other models'.


class NuisanceModels(NamedTuple):
    """All the nuisance models of one design. The first has no terms."""

    terms: Array  # (terms, samples) The stack that the models index.
    models: list[NuisanceModel]

    @property
    def priors(self) -> Array:
        """The models' prior probabilities, which sum to 1."""
        priors = np.array([model.prior for model in self.models])
        return priors / priors.sum()


def no_nuisance(n_samples: int) -> NuisanceModels:
    """Offer only the model in which a row does nothing besides its rhythm."""
    empty = NuisanceModel(np.empty(0, dtype=int), np.empty(0), NO_NUISANCE_PRIOR)
    return NuisanceModels(np.empty((0, n_samples)), [empty])


def nuisance_models(times: Array, periods: PeriodRange) -> NuisanceModels:
    """List the nuisance models that these times can tell from a rhythm."""
    steps = step_terms(times, periods)
    blocks = [harmonic_terms(times, periods), trend_terms(times, periods), *steps]
    ends = np.cumsum([len(block) for block in blocks])
    harmonics, trend, *stepped = np.split(np.arange(ends[-1]), ends[:-1])
    decay = CURVE_DECAY ** np.maximum(np.arange(len(trend)) - 1, 0)
    # A real waveform's harmonics fade. Were they equal, they would look just like shared noise.
    fading = np.repeat([1, HARMONIC_DECAY], 2)[: len(harmonics)]

    shapes = [NuisanceModel(harmonics, fading, 0.15)]
    shapes.append(NuisanceModel(trend[:1], decay[:1], 0.15))
    if len(trend) > 1:
        shapes += [NuisanceModel(trend, decay, 0.1), NuisanceModel(trend, np.sqrt(decay), 0.05)]
    shapes += [NuisanceModel(step, np.ones(len(step)), 0.2 / len(steps)) for step in stepped]

    models = no_nuisance(len(times)).models
    for terms, variances, prior in shapes:
        if len(terms):
            models += [
                NuisanceModel(terms, strength * variances, prior / len(STRENGTHS))
                for strength in STRENGTHS
            ]
    if len(harmonics) and len(trend):
        both, variances = np.append(harmonics, trend), np.append(fading, 10 * decay)
        models += [NuisanceModel(both, strength * variances, 0.01) for strength in (2, 1e4)]
    return NuisanceModels(np.vstack(blocks), models)


def harmonic_terms(times: Array, periods: PeriodRange, orders: tuple[int, ...] = (2, 3)) -> Array:
    """Build a cosine and a sine at each of these fractions of the cycle, as (terms, samples).

    A harmonic is left out if its period lies in the range, or if these times alias it to the cycle.
    """
    wave = cosine_design(times, periods.cycle, intercept=True)
    terms = [wave[:0]]
    for order in orders:
        harmonic = cosine_design(times, periods.cycle / order)
        distinct = (residualise(harmonic, wave) ** 2).sum() > LEAST_DISTINCT * len(times)
        if distinct and periods.cycle / order < periods.shortest:
            terms.append(harmonic)
    return np.vstack(terms)


def usual_shapes(times: Array, periods: PeriodRange, n_other_terms: int) -> Array:
    """Give the commonest nuisance terms, a line and the second harmonic, as (terms, samples).

    There are none if, with a cosine and the other terms, they would leave too little to learn from.
    """
    shapes = np.vstack([trend_terms(times, periods)[:1], harmonic_terms(times, periods, (2,))])
    df = len(times) - n_other_terms - 2 - len(shapes)
    return shapes if df >= FEWEST_DF_BESIDE_SHAPES else shapes[:0]


def is_alias_of_cycle(times: Array, cycle: float, order: int) -> bool:
    """Say whether, at these times, a wave of `cycle / order` looks like one of the cycle."""
    harmonic = cosine_design(times, cycle / order)
    varying = (harmonic - harmonic.mean(axis=1, keepdims=True)) ** 2
    distinct = residualise(harmonic, cosine_design(times, cycle, intercept=True)) ** 2
    return bool(distinct.sum() <= LEAST_DISTINCT * len(times) < varying.sum())


def trend_terms(times: Array, periods: PeriodRange) -> Array:
    """Build Legendre polynomials of unit mean square, from the line up, as (terms, samples).

    There are none within a cycle, and only the line within a cycle and a half.
    """
    degree = int(periods.can_tell_drift(times))
    if periods.repeats(times):
        degree = min(int(2 * np.ptp(times) / periods.cycle) + 2, HIGHEST_DEGREE)
    return (legvander(_across_span(times), degree) * np.sqrt(2 * np.arange(degree + 1) + 1)).T[1:]


def step_terms(times: Array, periods: PeriodRange) -> list[Array]:
    """Build the ways in which the level may step between days, each as (terms, samples).

    Days may be counted from hour 0 or from the first sample, and a sample at midnight may close one
    day or open the next. Each way gives a level for each day. The last entry is a gradual step.
    """
    if not periods.repeats(times) or np.ptp(times) > MOST_STEPS * periods.cycle:
        return []
    distinct_ways = {}
    for start in (0, times.min()):
        cycles = ((times - start) / periods.cycle).round(9)
        for days in (np.floor(cycles), np.ceil(cycles)):
            day = np.unique(days, return_inverse=True)[1]
            # A first or last time that stands alone belongs with its neighbours.
            lone_first = int(np.ptp(times[day == 0]) == 0)
            lone_last = int(np.ptp(times[day == day.max()]) == 0)
            day = np.clip(day, lone_first, day.max() - lone_last) - lone_first
            distinct_ways[day.tobytes()] = np.sqrt(2) * (day == np.arange(day.max() + 1)[:, None])
    return [*distinct_ways.values(), np.tanh(np.outer(STEEPNESS, _across_span(times)))]


def excerpt_of_long_series(times: Array, periods: PeriodRange) -> Array:
    """Pick the indices of enough samples to show a series' noise and period, for bounded work.

    They are from its first cycles, in runs of times, so that both near and far pairs are among
    them. A time's replicates are all in or all out, so their order does not matter.
    """
    early = np.flatnonzero(times <= times.min() + EXCERPT_CYCLES * periods.cycle)
    distinct, rank = np.unique(times[early], return_inverse=True)
    return early[rank // EXCERPT_RUN % math.ceil(len(distinct) / EXCERPT_TIMES) == 0]


def _across_span(times: Array) -> Array:
    """Rescale the times to run from -1 to 1."""
    return 2 * (times - times.min()) / np.ptp(times) - 1
