"""Changes of amplitude, peak and baseline: a test of each, and its size with a 90% interval."""

from collections.abc import Sequence
from math import tau
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from circakit.rhythms.compare.hypotheses import (
    Measure,
    along,
    coefficient,
    error_of_difference,
    p_of_equal,
)
from circakit.rhythms.compare.waves import MESOR, CosinorFit
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference

COVERAGE = 0.9
# Two rhythms are alike if they differ by less than this ratio, and this share of a cycle.
ALIKE_RATIO, ALIKE_SHIFT = 2, 1 / 8


class Interval(NamedTuple):
    value: Array
    low: Array
    high: Array

    def columns(self, stem: str, unit: str = "") -> dict[str, Array]:
        return dict(zip((stem + end + unit for end in ("", "_low", "_high")), self, strict=True))


class Effects(NamedTuple):
    """One condition less the reference."""

    amplitude: Interval
    peak: Interval
    mesor: Interval
    alike: Array  # Whether the intervals rule out a large change.


def quantile(df: Array) -> Array:
    """Student's, by interpolation in 1 / df: working it out for each row would be slow."""
    grid = np.linspace(1e-6, 1, 500)
    return np.interp(1 / df, grid, stdtrit(1 / grid, (1 + COVERAGE) / 2))


def reach(pair: Sequence[CosinorFit], measures: Sequence[Measure]) -> Array:
    """Half the width of the interval of a difference."""
    error, df = error_of_difference(pair, measures)
    return quantile(df) * error


def effects(first: CosinorFit, other: CosinorFit, period: float) -> Effects:
    """The conditions' own intervals are lopsided, and are joined as Zou and Donner (2008) do."""
    pair = [first, other]
    radial, sideways = ([along(w, w.angle + turn) for w in pair] for turn in (0, tau / 4))
    sizes = np.array([wave.amplitude for wave in pair]) + 1e-150
    above = _shared_out(pair, radial)
    across = np.sqrt([w.variance(m.gradient) for w, m in zip(pair, sideways, strict=True)])
    # Sideways noise adds to an amplitude, which matters where there is little or none.
    below = sizes - np.sqrt(np.maximum(np.maximum(sizes - above, 0) ** 2 - across**2, 0))
    change = sizes[1] - sizes[0]
    amplitude = Interval(
        change, change - np.hypot(below[1], above[0]), change + np.hypot(above[1], below[0])
    )

    per_size = sizes.min(axis=0) / sizes
    turns = [
        Measure(m.value, m.gradient * s[:, None]) for m, s in zip(sideways, per_size, strict=True)
    ]
    sines = _shared_out(pair, turns) / sizes.min(axis=0)
    turn = np.where(sines < 1, np.arcsin(np.minimum(sines, 1)), np.pi)
    turn = np.minimum(np.hypot(*turn), np.pi) * period / tau
    shift = circular_difference(other.angle, first.angle, tau) * period / tau

    levels = [coefficient(wave, MESOR) for wave in pair]
    lift, margin = levels[1].value - levels[0].value, reach(pair, levels)
    alike = (
        (amplitude.low > (1 / ALIKE_RATIO - 1) * sizes[0])
        & (sizes[1] + np.hypot(above[1], ALIKE_RATIO * below[0]) < ALIKE_RATIO * sizes[0])
        & (np.abs(shift) + turn < ALIKE_SHIFT * period)
    )
    peak = Interval(shift, shift - turn, shift + turn)
    return Effects(amplitude, peak, Interval(lift, lift - margin, lift + margin), alike)


def p_of_amplitudes(waves: Sequence[CosinorFit]) -> Array:
    """Against equal amplitudes, whatever the peaks."""
    noise = np.array([wave.variance(along(wave, wave.angle + tau / 4).gradient) for wave in waves])
    # Noise adds to an amplitude, so a noisier condition would seem to have more.
    excess = 2 * (noise - noise.min(axis=0))
    measures = [
        along(wave, wave.angle)._replace(value=np.sqrt(np.maximum(wave.amplitude**2 - own, 0)))
        for wave, own in zip(waves, excess, strict=True)
    ]
    return p_of_equal(waves, measures)


def p_of_peaks(waves: Sequence[CosinorFit], p_of_rhythms: Array) -> Array:
    """Against equal peaks, whatever the amplitudes. It takes two rhythms to have two peaks."""
    angles = np.array([wave.angle for wave in waves])
    sizes = np.array([wave.amplitude for wave in waves])
    sizes = np.maximum(sizes, 1e-4 * sizes.max(axis=0) + 1e-100)
    weights = sizes**2 / [
        wave.variance(along(wave, wave.angle + tau / 4).gradient) for wave in waves
    ]
    gaps = circular_difference(
        angles, np.take_along_axis(angles, weights.argmax(axis=0)[None], 0), tau
    )
    common = np.average(gaps, axis=0, weights=weights)
    # A wave's distance from the ray of the common peak, as a share of its amplitude.
    sines = np.sin(np.clip(gaps - common, -tau / 4, tau / 4))
    measures = [
        Measure(sine, along(wave, wave.angle + tau / 4).gradient / size[:, None])
        for wave, sine, size in zip(waves, sines, sizes, strict=True)
    ]
    return np.maximum(p_of_equal(waves, measures), np.sort(p_of_rhythms, axis=0)[1])


def _shared_out(pair: Sequence[CosinorFit], measures: Sequence[Measure]) -> Array:
    """A reach for each condition, such that in quadrature they make that of the difference."""
    variances = np.array([w.variance(m.gradient) for w, m in zip(pair, measures, strict=True)])
    return reach(pair, measures) * np.sqrt(variances / variances.sum(axis=0))
