"""Simulated cells as a laboratory would record them."""

from typing import NamedTuple

import numpy as np

from circakit.networks import direct
from circakit.networks.reporter import LONGEST_STEP_MIN, Luciferase, bleached, luminescence
from circakit.networks.simulation import Simulation, Tissue, frame_times
from circakit.stats.arrays import Array

# Cells start alike, and take two cycles to drift as far apart as their links allow.
SETTLING_H = 48


class Camera(NamedTuple):
    interval_min: float = 30
    days: float = 14
    noise_sd: float = 0.5  # In molecules. Luciferase has its photons' noise instead.
    species: int = 0  # 0 is mRNA, and 1 the cytoplasmic protein.
    luciferase: Luciferase | None = None
    start_h: float = SETTLING_H
    bleaching_h: float = np.inf  # The half-life of the signal.
    bleaching_spread: float = 0  # The SD of its logarithm between cells.
    brightness_spread: float = 0  # Likewise. A dim cell is noisier.
    flicker: float = 0  # The SD of a gain that all cells share, from frame to frame.


def film(tissue: Tissue, camera: Camera, rng: np.random.Generator) -> Array:
    times = frame_times(camera.start_h + 24 * camera.days, LONGEST_STEP_MIN)
    return view(direct.run(tissue, times, 1, rng, camera.species + 1), camera, rng)


def view(recording: Simulation, camera: Camera, rng: np.random.Generator) -> Array:
    """Frames by cells, each cell with its own gain and offset."""
    step = recording.interval_min
    first, stride = round(camera.start_h * 60 / step), round(camera.interval_min / step)
    frames = int(camera.days * 24 * 60 / camera.interval_min)
    counts = recording.counts[0, first : first + frames * stride + 1, :, camera.species]
    cells = counts.shape[1]
    brightness = (
        bleached(
            np.arange(frames) * camera.interval_min / 60,
            camera.bleaching_h * rng.lognormal(0, camera.bleaching_spread, cells),
        )
        * rng.lognormal(0, camera.brightness_spread, cells)
        * rng.lognormal(0, camera.flicker, (frames, 1))
    )
    if camera.luciferase:
        seen = luminescence(counts, step, stride, camera.luciferase, brightness, rng)
    else:
        seen = counts[:-1:stride] * brightness + rng.normal(0, camera.noise_sd, brightness.shape)
    return seen * rng.lognormal(0, 0.5, cells) + rng.uniform(0, 100, cells)
