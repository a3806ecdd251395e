"""Changes of amplitude, peak and baseline, with 90% intervals."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from circakit.rhythms.differences.waves import Wave
from circakit.stats.arrays import Array
from circakit.stats.circular import signed_gap
from circakit.stats.cosine import peak_and_amplitude

COVERAGE = 0.9


class Estimate(NamedTuple):
    """A value, and how far its interval reaches each way."""

    value: Array
    below: Array
    above: Array


def estimates(wave: Wave, period: float) -> dict[str, Estimate]:
    peak, amplitude = peak_and_amplitude(wave.coefficients, period)
    angle, t = 2 * np.pi * peak / period, stdtrit(wave.df, (1 + COVERAGE) / 2)
    radial, sideways = (
        np.sqrt(np.einsum("ir,rij,jr->r", way, wave.covariance, way))
        for way in ([np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)])
    )
    # Sideways noise adds to an amplitude, which matters where there is little or none.
    lowest = np.sqrt(np.maximum(np.maximum(amplitude - t * radial, 0) ** 2 - sideways**2, 0))
    sine = t * sideways / np.maximum(amplitude, t * sideways)
    turn = period * np.where(sine < 1, np.arcsin(sine) / (2 * np.pi), 0.5)
    level = t * np.sqrt(wave.mesor_variance)
    return {
        "amplitude": Estimate(amplitude, amplitude - lowest, t * radial),
        "peak_h": Estimate(peak, turn, turn),
        "mesor": Estimate(wave.mesor, level, level),
    }


def effects(
    first: dict[str, Estimate], other: dict[str, Estimate], period: float
) -> dict[str, Array]:
    """`other` less `first`. The two intervals are joined as Zou and Donner (2008) do."""
    columns = {}
    for name, stem, unit in (
        ("amplitude", "amplitude_change", ""),
        ("peak_h", "peak_shift", "_h"),
        ("mesor", "mesor_change", ""),
    ):
        before, after = first[name], other[name]
        change = after.value - before.value
        reach = np.hypot([after.below, after.above], [before.above, before.below])
        if unit:
            change, reach = signed_gap(change, 0, period), np.minimum(reach, period / 2)
        columns[f"{stem}{unit}"] = change
        columns[f"{stem}_low{unit}"] = change - reach[0]
        columns[f"{stem}_high{unit}"] = change + reach[1]
    return columns
