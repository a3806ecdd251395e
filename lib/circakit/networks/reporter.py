"""What a camera sees of cells whose clock gene drives luciferase."""

from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array

# The cell model's mean mRNA count, at which `molecules` and `photons` are stated.
USUAL_MRNA = 124.0
# Between steps this close, mRNA strays from a straight line by less than a molecule.
LONGEST_STEP_MIN = 2.5


class Luciferase(NamedTuple):
    """The enzyme, and how its light is gathered."""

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
    """Draw Poisson counts of photons (frames, cells), given the counts of `mrna` (steps, cells).

    An exposure starts with its frame, so the mRNA must run to the end of the last interval.
    `brightness` scales the light, and broadcasts to the result.
    """
    enzyme = _simulate_enzyme(mrna, step_min / 60, luciferase, rng) / luciferase.molecules
    n_frames = (len(enzyme) - 1) // steps_per_frame
    by_frame = enzyme[1 : n_frames * steps_per_frame + 1].reshape(n_frames, steps_per_frame, -1)
    # The share of each of a frame's steps for which the shutter is open.
    shutter = np.clip(luciferase.exposure * steps_per_frame - np.arange(steps_per_frame), 0, 1)
    mean_while_open = shutter / shutter.sum() @ by_frame
    return rng.poisson(luciferase.photons * brightness * mean_while_open)


def bleaching_factors(hours: Array, half_life_h: float | Array) -> Array:
    """Give the share of the light that bleaching has left at each of `hours`.

    That is (frames, 1) for one half-life, or (frames, cells) with a half-life for each cell.
    """
    return 0.5 ** (hours[:, None] / half_life_h)


def _simulate_enzyme(
    mrna: Array, step_h: float, luciferase: Luciferase, rng: np.random.Generator
) -> Array:
    """Simulate the enzyme's molecules (steps, cells), which are made from the mRNA and decay.

    They start at their steady state. The noise of their births and deaths is normal, with the exact
    variance, which serves from about a hundred molecules up.
    """
    from scipy.signal import lfilter  # Slow to load, and only a reporter needs it.

    survival = 0.5 ** (step_h / luciferase.half_life_h)

    def accumulate(added: Array) -> Array:
        """Sum what was added at each step, less what has decayed since."""
        return np.asarray(lfilter([1], [1, -survival], added, axis=0))

    steady_state = mrna * (luciferase.molecules / USUAL_MRNA)
    births = np.concatenate(
        [steady_state[:1], (1 - survival) * (steady_state[:-1] + steady_state[1:]) / 2]
    )
    mean = accumulate(births)
    # Births are Poisson, and deaths binomial.
    variance = births.copy()
    variance[1:] += survival * (1 - survival) * mean[:-1]
    noise = accumulate(np.sqrt(variance) * rng.standard_normal(mean.shape))
    return np.maximum(mean + noise, 0)
