"""Simulated cells as a laboratory would record them."""

from typing import NamedTuple

import numpy as np

from circakit.networks import direct
from circakit.networks.reporter import LONGEST_STEP_MIN, Luciferase, bleaching_factors, luminescence
from circakit.networks.simulation import Simulation, Tissue, frame_times
from circakit.stats.arrays import Array

# Cells start alike, and take two cycles to drift as far apart as their links allow.
SETTLING_H = 48


class Camera(NamedTuple):
    """How a simulation is recorded: when, through which reporter, and with which artefacts."""

    interval_min: float = 30
    days: float = 14
    noise_sd: float = 0.5  # In molecules. Luciferase has its photons' noise instead.
    species: int = 0  # 0 is mRNA, and 1 the cytoplasmic protein.
    luciferase: Luciferase | None = None
    start_h: float = SETTLING_H
    bleaching_h: float = np.inf  # The half-life of the signal.
    bleaching_spread: float = 0  # The SD of the log half-life between cells.
    brightness_spread: float = 0  # The SD of log brightness between cells. A dim cell is noisier.
    flicker: float = 0  # The SD of a log gain that all cells share, from frame to frame.


def simulate_recording(tissue: Tissue, camera: Camera, rng: np.random.Generator) -> Array:
    """Simulate a tissue and record it, as traces of shape (frames, cells)."""
    times = frame_times(camera.start_h + 24 * camera.days, LONGEST_STEP_MIN)
    simulation = direct.run(tissue, times, runs=1, rng=rng, species=camera.species + 1)
    return record_simulation(simulation, camera, rng)


def record_simulation(simulation: Simulation, camera: Camera, rng: np.random.Generator) -> Array:
    """Record a simulation's first run, as traces of shape (frames, cells)."""
    step_min = simulation.interval_min
    first_step = round(camera.start_h * 60 / step_min)
    steps_per_frame = round(camera.interval_min / step_min)
    frames = int(camera.days * 24 * 60 / camera.interval_min)
    last_step = first_step + frames * steps_per_frame
    counts = simulation.counts[0, first_step : last_step + 1, :, camera.species]
    cells = counts.shape[1]

    brightness = _brightness(camera, frames, cells, rng)
    if camera.luciferase:
        signal = luminescence(counts, step_min, steps_per_frame, camera.luciferase, brightness, rng)
    else:
        noise = rng.normal(0, camera.noise_sd, brightness.shape)
        signal = counts[:-1:steps_per_frame] * brightness + noise
    gain = rng.lognormal(0, 0.5, cells)
    offset = rng.uniform(0, 100, cells)
    return signal * gain + offset


def _brightness(camera: Camera, frames: int, cells: int, rng: np.random.Generator) -> Array:
    """Draw the factor (frames, cells) by which bleaching, dimness and flicker scale the signal."""
    hours = np.arange(frames) * camera.interval_min / 60
    half_lives = camera.bleaching_h * rng.lognormal(0, camera.bleaching_spread, cells)
    by_cell = rng.lognormal(0, camera.brightness_spread, cells)
    by_frame = rng.lognormal(0, camera.flicker, (frames, 1))
    return bleaching_factors(hours, half_lives) * by_cell * by_frame
