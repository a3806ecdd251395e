"""Simulated wells of a luminescence recording, with their true rhythms."""

from dataclasses import dataclass
from math import log, tau

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from circakit.stats.arrays import Array


@dataclass(frozen=True)
class Plate:
    """The settings of one simulated recording."""

    days: float = 6
    interval_min: float = 20
    # The range of the autocorrelated noise's SD, as a share of the baseline.
    slow_noise_sd: tuple[float, float] = (0.005, 0.03)
    additive: bool = False  # Whether the wave is added to the baseline, or multiplies it.
    detrended: bool = False  # Whether the baseline has been subtracted.
    spikes_and_gaps: bool = False
    phase_noise_h: float = 0  # The SD of a random walk of the phase, after a day.
    # At this hour, the phase steps by so many hours, either way.
    step_at_h: float = np.inf
    step_sizes_h: tuple[float, float] = (3, 9)
    period_change_h: float = 0  # At the same hour.
    stated: bool = False  # Whether the analysis is told of that hour.


PLATES = {
    "usual": Plate(),
    "3 days": Plate(days=3, interval_min=10),
    "12 days": Plate(days=12, interval_min=30),
    "every 3 h": Plate(interval_min=180),
    "rough noise": Plate(slow_noise_sd=(0.03, 0.06)),
    "spikes and gaps": Plate(spikes_and_gaps=True),
    "additive": Plate(additive=True),
    "detrended": Plate(detrended=True),
    "wandering phase": Plate(phase_noise_h=0.4),
    "drifting cells": Plate(phase_noise_h=1.2),
    "pulse": Plate(days=7, step_at_h=72, step_sizes_h=(0, 6), stated=True),
    "slowing drug": Plate(
        days=7, step_at_h=72, step_sizes_h=(0, 0), period_change_h=2, stated=True
    ),
    "unstated step": Plate(days=7, step_at_h=84),
}


def simulate_plate(
    plate: Plate, rhythmic: int, flat: int, rng: np.random.Generator
) -> tuple[Array, Array, pd.DataFrame]:
    """Simulate so many rhythmic wells, and then so many flat ones.

    Return the times in hours, the traces (wells, frames), and a table of each well's true rhythm.
    """
    times = np.arange(0, 24 * plate.days + 1e-9, plate.interval_min / 60)
    wells = rhythmic + flat
    period = rng.uniform(18, 33, wells)
    truth = pd.DataFrame(
        {
            "period_h": period,
            "first_peak_h": rng.uniform(0, period),
            "amplitude": np.where(np.arange(wells) < rhythmic, rng.uniform(0.15, 0.6, wells), 0),
            "half_life_h": np.exp(rng.uniform(log(30), log(150), wells)),
        }
    )
    truth["phase_shift_h"] = 0.0
    if np.isfinite(plate.step_at_h):
        truth["phase_shift_h"] = rng.choice([-1, 1], wells) * rng.uniform(
            *plate.step_sizes_h, wells
        )
    traces = []
    for period_h, first_peak_h, amplitude, half_life_h, shift_h in truth.to_numpy():
        angle = _angle(times, period_h, first_peak_h, shift_h, plate, rng)
        wave = amplitude * 0.5 ** (times / half_life_h) * _waveform(angle, rng)
        traces.append(_record(wave, times, plate, rng))
    truth["period_h"] += plate.period_change_h
    return times, np.array(traces), truth


def _angle(
    times: Array, period: float, peak: float, shift: float, plate: Plate, rng: np.random.Generator
) -> Array:
    """Draw a well's phase in radians, which may wander, step, and change its pace at the step."""
    interval_h = times[1]
    wander = plate.phase_noise_h * np.sqrt(interval_h / 24) * rng.normal(size=len(times)).cumsum()
    before = np.minimum(times, plate.step_at_h)
    after = times - before - shift * (times >= plate.step_at_h)
    return tau * ((before + wander - peak) / period + after / (period + plate.period_change_h))


def _waveform(angle: Array, rng: np.random.Generator) -> Array:
    """Draw a unit cosine with two small harmonics."""
    skew = rng.uniform(0, 0.3)
    second_harmonic = skew * np.cos(2 * angle + rng.uniform(0, tau))
    third_harmonic = skew**2 * np.cos(3 * angle + rng.uniform(0, tau))
    return np.cos(angle) + second_harmonic + third_harmonic


def _record(wave: Array, times: Array, plate: Plate, rng: np.random.Generator) -> Array:
    """Turn a wave into a trace, with a baseline, an opening transient and noise."""
    baseline = _baseline(times, rng)
    transient = rng.uniform(-0.4, 1.5) * np.exp(-times / rng.uniform(1.5, 5))
    slow_noise = _slow_noise(times, plate.slow_noise_sd, rng)
    if plate.additive:
        wave = wave * baseline.min() / baseline
    trace = baseline * (1 + wave) * (1 + transient) * np.exp(slow_noise)
    # The noise of counting photons grows as the square root of the signal.
    photon_sd = rng.uniform(0.005, 0.03) * np.sqrt(trace * baseline.mean())
    trace += photon_sd * rng.normal(size=len(times))
    if plate.detrended:
        trace -= baseline
    if plate.spikes_and_gaps:
        trace = _add_spikes_and_gaps(trace, times, rng)
    return 1000 * trace


def _baseline(times: Array, rng: np.random.Generator) -> Array:
    """Draw a baseline that changes up to fivefold: a hump, a rise and fall, or a decay."""
    match rng.integers(3):
        case 0:
            hump = np.exp(-(((times - rng.uniform(20, 100)) / rng.uniform(15, 45)) ** 2) / 2)
            return (1 + rng.uniform(0.5, 3) * hump) * np.exp(-times / rng.uniform(150, 600))
        case 1:
            rise = 1 / (1 + np.exp(-(times - rng.uniform(15, 70)) / rng.uniform(8, 20)))
            return (1 + rng.uniform(0.5, 4) * rise) * np.exp(-times / rng.uniform(100, 400))
        case _:
            return 1 + rng.uniform(0.5, 4) * np.exp(-times / rng.uniform(20, 100))


def _slow_noise(times: Array, sd_range: tuple[float, float], rng: np.random.Generator) -> Array:
    """Draw stationary AR(1) noise, with a correlation time of 1 to 12 h."""
    interval_h = times[1]
    correlation = np.exp(-interval_h / np.exp(rng.uniform(log(1), log(12))))
    innovations = rng.normal(size=len(times))
    innovations[1:] *= np.sqrt(1 - correlation**2)
    return rng.uniform(*sd_range) * lfilter([1], [1, -correlation], innovations)


def _add_spikes_and_gaps(trace: Array, times: Array, rng: np.random.Generator) -> Array:
    """Put spikes in 1% of the frames, and blank 10 h of the trace and up to its last day."""
    spiked = rng.random(len(times)) < 0.01
    trace = trace * np.where(spiked, rng.uniform(1.3, 5, len(times)), 1)
    gap_start = rng.uniform(12, times[-1] - 24)
    end = times[-1] - rng.uniform(0, 24)
    in_gap = (times > gap_start) & (times < gap_start + 10)
    return np.where(in_gap | (times > end), np.nan, trace)
