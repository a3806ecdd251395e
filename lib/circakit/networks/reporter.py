"""What a camera sees of cells whose clock gene drives luciferase."""

from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from circakit.stats.arrays import Array

# The cell model's mean mRNA count, at which `molecules` and `photons` are stated.
USUAL_MRNA = 124.0
# Between samples this close, mRNA strays from a straight line by less than a molecule.
LONGEST_STEP_MIN = 2.5


class Luciferase(NamedTuple):
    half_life_h: float = 1.0
    molecules: float = 3000.0  # In a cell, on average.
    exposure: float = 1.0  # The share of each interval for which the shutter is open.
    photons: float = 2500.0  # From a cell in one exposure, on average, before any bleaching.


def luminescence(
    mrna: Array,
    step_min: float,
    steps_per_frame: int,
    luciferase: Luciferase,
    brightness: Array,
    rng: np.random.Generator,
) -> Array:
    """Photon counts, frames by cells, from mRNA counts, steps by cells.

    An exposure starts with its frame, so the mRNA must run to the end of the last interval.
    `brightness` scales the light, and broadcasts to the result.
    """
    enzyme = _enzyme(mrna, step_min / 60, luciferase, rng) / luciferase.molecules
    frames = (len(enzyme) - 1) // steps_per_frame
    by_frame = enzyme[1 : frames * steps_per_frame + 1].reshape(frames, steps_per_frame, -1)
    is_open = np.clip(luciferase.exposure * steps_per_frame - np.arange(steps_per_frame), 0, 1)
    return rng.poisson(luciferase.photons * brightness * (is_open / is_open.sum() @ by_frame))


def bleached(hours: Array, half_life_h: float | Array) -> Array:
    """The share of the light that is left, as frames by cells."""
    return 0.5 ** (hours[:, None] / half_life_h)


def _enzyme(mrna: Array, step_h: float, luciferase: Luciferase, rng: np.random.Generator) -> Array:
    """dL/dt = kM - dL from its steady state, with the noise of each molecule's birth and death.

    The noise is normal, with the exact variance, which serves from about a hundred molecules up.
    """
    kept = 0.5 ** (step_h / luciferase.half_life_h)

    def accumulated(added: Array) -> Array:
        return np.asarray(lfilter([1], [1, -kept], added, axis=0))

    steady = mrna * (luciferase.molecules / USUAL_MRNA)
    born = np.concatenate([steady[:1], (1 - kept) * (steady[:-1] + steady[1:]) / 2])
    mean, variance = accumulated(born), born.copy()
    variance[1:] += kept * (1 - kept) * mean[:-1]
    return np.maximum(mean + accumulated(np.sqrt(variance) * rng.standard_normal(mean.shape)), 0)
