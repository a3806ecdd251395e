"""Signals nearer to real studies than the paper's: mostly entrained, faint, and in untidy noise."""

import numpy as np

from circakit.research.signals.signals import Signals
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array

# Most studies are under a light cycle. A larger share would favour its period over free-running
# ones.
ENTRAINED_SHARE, ENTRAINED_SD = 0.7, 0.01
# The overtones of a waveform are absent, mild or strong, and fall off with their order.
ROUGHNESS = (0, 0, 0.4, 0.4, 1.1)
ORDERS = np.arange(2, 7)
ONE_CYCLE = np.linspace(0, 2 * np.pi, 96, endpoint=False)


def laboratory_signals(
    times: Array, count: int, rng: np.random.Generator, periods: PeriodRange
) -> Signals:
    """Half are rhythms. The noise, outliers and drift are drawn alike for both halves."""
    periodic, entrained = np.arange(count) % 2 == 0, rng.random(count) < ENTRAINED_SHARE
    near_middle = np.clip(periods.middle * rng.normal(1, ENTRAINED_SD, count), *periods)
    period = np.where(entrained, near_middle, rng.uniform(*periods, count))
    start = rng.uniform(0, period)
    roughness = rng.choice(ROUGHNESS, count)
    overtones = rng.normal(size=(count, len(ORDERS))) * roughness[:, None] / ORDERS**1.2
    shifts = rng.uniform(0, 2 * np.pi, overtones.shape)

    def wave(x: Array) -> Array:
        return np.cos(x) + (
            overtones[..., None] * np.cos(ORDERS[:, None] * x[:, None] - shifts[..., None])
        ).sum(axis=1)

    cycle = wave(ONE_CYCLE[None])
    # Long series can show fainter rhythms, so they are given fainter ones.
    faintest = 0.6 * min(1, np.sqrt(24 / len(times)))
    scale = np.exp(rng.uniform(np.log(faintest), np.log(5), count)) * np.where(
        rng.random(count) < 0.1, 10, 1
    )
    values = (periodic * scale)[:, None] * wave(
        2 * np.pi * (times - start[:, None]) / period[:, None]
    )
    values += untidy_noise(times, count, rng, drifts=periods.can_tell_drift(times))
    peak = (start + ONE_CYCLE[cycle.argmax(axis=1)] / (2 * np.pi) * period) % period
    truth = np.where(periodic, [period, peak, scale * np.ptp(cycle, axis=1) / 2], np.nan)
    kind = np.select([~periodic, entrained], ["noise", "entrained"], "free_running")
    kind = np.strings.add(kind, np.where(periodic & (roughness > 0), "_shaped", ""))
    truth[1:, roughness > 1] = np.nan  # A wave with several summits has no one peak.
    return Signals(times, values, kind, truth[0], truth[1], truth[2], truth[2])


def untidy_noise(times: Array, count: int, rng: np.random.Generator, drifts: bool) -> Array:
    shape = (count, len(times))
    heavy = rng.standard_t(rng.uniform(2.5, 6, (count, 1)), shape)
    noise = np.where(rng.random((count, 1)) < 0.25, heavy, rng.standard_normal(shape))
    rows = np.flatnonzero(rng.random(count) < 0.15)
    sizes = np.exp(rng.uniform(np.log(4), np.log(40), len(rows))) * rng.choice([-1, 1], len(rows))
    noise[rows, rng.integers(len(times), size=len(rows))] += sizes
    slope = rng.normal(0, 1, count) * np.exp(rng.uniform(0, 3, count)) * (rng.random(count) < 0.15)
    return noise + drifts * slope[:, None] * (times - times.mean()) / np.ptp(times)
