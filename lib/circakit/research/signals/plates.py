"""Simulated wells of a luminescence recording, with their true rhythms."""

from dataclasses import dataclass
from math import log, tau

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from circakit.stats.arrays import Array


@dataclass(frozen=True)
class Plate:
    days: float = 6
    interval_min: float = 20
    rough: tuple[float, float] = (0.005, 0.03)  # The range of its SD, as a share of the baseline.
    additive: bool = False  # Whether the wave is added to the baseline, or multiplies it.
    detrended: bool = False
    flawed: bool = False  # Spikes, a gap and ragged ends.
    phase_noise: float = 0  # Its SD after a day, in hours.


PLATES = {
    "usual": Plate(),
    "3 days": Plate(days=3, interval_min=10),
    "12 days": Plate(days=12, interval_min=30),
    "every 3 h": Plate(interval_min=180),
    "rough noise": Plate(rough=(0.03, 0.06)),
    "spikes and gaps": Plate(flawed=True),
    "additive": Plate(additive=True),
    "detrended": Plate(detrended=True),
    "wandering phase": Plate(phase_noise=0.4),
}


def simulate_plate(
    plate: Plate, rhythmic: int, flat: int, random: np.random.Generator
) -> tuple[Array, Array, pd.DataFrame]:
    """Times, wells by frames, and each well's truth. The flat wells come last."""
    times, wells = np.arange(0, 24 * plate.days + 1e-9, plate.interval_min / 60), rhythmic + flat
    period = random.uniform(18, 33, wells)
    truth = pd.DataFrame(
        {
            "period_h": period,
            "first_peak_h": random.uniform(0, period),
            "amplitude": random.uniform(0.15, 0.6, wells) * (np.arange(wells) < rhythmic),
            "half_life_h": np.exp(random.uniform(log(30), log(150), wells)),
        }
    )
    return times, np.array([_well(plate, times, random, *row) for row in truth.to_numpy()]), truth


def _well(
    plate: Plate,
    times: Array,
    random: np.random.Generator,
    period: float,
    peak: float,
    amplitude: float,
    half_life: float,
) -> Array:
    uniform, count, step = random.uniform, len(times), times[1]
    wander = plate.phase_noise * np.sqrt(step / 24) * random.normal(size=count).cumsum()
    angle = tau * (times + wander - peak) / period
    skew = uniform(0, 0.3)
    shape = np.cos(angle) + skew * np.cos(2 * angle + uniform(0, tau))
    shape += skew**2 * np.cos(3 * angle + uniform(0, tau))
    wave = amplitude * 0.5 ** (times / half_life) * shape

    baseline = _baseline(times, random)
    transient = uniform(-0.4, 1.5) * np.exp(-times / uniform(1.5, 5))
    memory = np.exp(-step / np.exp(uniform(log(1), log(12))))
    shocks = random.normal(size=count) * np.append(1, [np.sqrt(1 - memory**2)] * (count - 1))
    rough = uniform(*plate.rough) * lfilter([1], [1, -memory], shocks)
    wave = wave * baseline.min() / baseline if plate.additive else wave
    values = baseline * (1 + wave) * (1 + transient) * np.exp(rough)
    values += uniform(0.005, 0.03) * np.sqrt(values * baseline.mean()) * random.normal(size=count)
    if plate.detrended:
        values -= baseline
    if plate.flawed:
        values *= np.where(random.random(count) < 0.01, uniform(1.3, 5, count), 1)
        gap = uniform(12, times[-1] - 24)
        values[((times > gap) & (times < gap + 10)) | (times > times[-1] - uniform(0, 24))] = np.nan
    return 1000 * values


def _baseline(times: Array, random: np.random.Generator) -> Array:
    """A hump, a rise and a fall, or a decay to a floor: up to fivefold."""
    uniform = random.uniform
    match random.integers(3):
        case 0:
            hump = np.exp(-(((times - uniform(20, 100)) / uniform(15, 45)) ** 2) / 2)
            return (1 + uniform(0.5, 3) * hump) * np.exp(-times / uniform(150, 600))
        case 1:
            rise = 1 / (1 + np.exp(-(times - uniform(15, 70)) / uniform(8, 20)))
            return (1 + uniform(0.5, 4) * rise) * np.exp(-times / uniform(100, 400))
    return 1 + uniform(0.5, 4) * np.exp(-times / uniform(20, 100))
