"""The wave of each well: a cosine and its harmonics, whose phase and log amplitude are regressions.

Both regress on a line, on a step, and on a random walk. Times are in circadian hours, and slopes
are per day of 24 of them.
"""

from math import ceil, pi
from typing import NamedTuple

import numpy as np

from circakit.recordings.binning import Plate
from circakit.stats.arrays import Array

DAY = 24
# The fixed terms. BEND is a change of slope at the step. The walk's terms follow them.
INTERCEPT, SLOPE, STEP, BEND = range(4)
N_FIXED = 4
# The walk has a term for each so many hours. What is quicker than that is left to the noise.
WALK_RESOLUTION_H = 14
# These harmonics are random effects. The SD of each is this share of that of the one before.
HIGHER_HARMONICS = (2, 3, 4)
HARMONIC_RATIO = 0.5


class WaveCurves(NamedTuple):
    """Waves at the times of the bins."""

    values: Array  # (wells, bins) These are also the derivatives by the log amplitude.
    by_phase: Array  # (wells, bins)
    harmonic_terms: Array  # (wells, terms, bins)


def wave_terms(plate: Plate, steps: Array, *, bends: bool) -> Array:
    """Give the terms (wells, terms, bins) on which the phase and the log amplitude regress.

    `steps` (wells,) has the time of each well's step, or infinity. The period and the damping
    change there too only if the wave `bends`.
    """
    days = (plate.well_times - plate.starts[:, None]) / DAY
    since_step = (plate.well_times - steps[:, None]) / DAY
    fixed = [np.ones_like(days), days, since_step >= 0, bends * np.maximum(since_step, 0)]

    # A Brownian motion that gains a variance of 1 in a day is a random slope plus a Brownian
    # bridge, which is a series of sines. The slope is the drift that no fit can tell from a period.
    span = (np.ptp(plate.times) + plate.width) / DAY
    rates = np.arange(1, ceil(span * DAY / WALK_RESOLUTION_H))[:, None] * pi / span
    bridge = np.sin(rates * days[:, None]) * (np.sqrt(2 / span) / rates)
    return np.hstack([np.stack([*fixed, days / np.sqrt(span)], axis=1), bridge])


def wave_curves(terms: Array, phase: Array, size: Array, harmonics: Array) -> WaveCurves:
    """Evaluate waves, from the coefficients (wells, terms) of their phase, size and harmonics."""
    rotation = np.exp(1j * np.vecmat(phase, terms))
    # The limit matters only where a well has no frames, far from those that it has.
    fundamental = np.exp(np.minimum(np.vecmat(size, terms), 10)) * rotation
    overtones = np.stack([fundamental * rotation] * len(HIGHER_HARMONICS), axis=1)
    for index in range(1, len(HIGHER_HARMONICS)):
        overtones[:, index] = overtones[:, index - 1] * rotation * HARMONIC_RATIO
    harmonic_terms = np.hstack([overtones.real, overtones.imag])
    turned = 1j * np.array(HIGHER_HARMONICS)[:, None] * overtones
    return WaveCurves(
        values=fundamental.real + np.vecmat(harmonics, harmonic_terms),
        by_phase=np.vecmat(harmonics, np.hstack([turned.real, turned.imag])) - fundamental.imag,
        harmonic_terms=harmonic_terms,
    )
