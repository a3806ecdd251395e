"""Series nearer to real studies than the paper's: mostly entrained, faint, and in untidy noise."""

import numpy as np

from circakit.rhythms.biocycle.signals import Signals
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array

# Most studies are under a light cycle. A larger share would favour its period over free-running
# ones.
ENTRAINED_SHARE = 0.7
ENTRAINED_SD = 0.01  # Of the period, as a share of it.
# A waveform's harmonics are absent, mild or strong. An entry is repeated to be drawn more often.
HARMONIC_STRENGTHS = (0, 0, 0.4, 0.4, 1.1)
HARMONIC_ORDERS = np.arange(2, 7)
ONE_CYCLE = np.linspace(0, 2 * np.pi, 96, endpoint=False)


def laboratory_signals(
    times: Array, count: int, rng: np.random.Generator, periods: PeriodRange
) -> Signals:
    """Simulate `count` series, half of them rhythmic, with the same kinds of noise in all."""
    periodic = np.arange(count) % 2 == 0
    entrained = rng.random(count) < ENTRAINED_SHARE
    near_middle = np.clip(periods.middle * rng.normal(1, ENTRAINED_SD, count), *periods)
    period = np.where(entrained, near_middle, rng.uniform(*periods, count))
    cosine_peak = rng.uniform(0, period)

    strength = rng.choice(HARMONIC_STRENGTHS, count)
    harmonics = rng.normal(size=(count, len(HARMONIC_ORDERS)))
    harmonics = harmonics * strength[:, None] / HARMONIC_ORDERS**1.2
    phases = rng.uniform(0, 2 * np.pi, harmonics.shape)
    scale = _random_scales(count, len(times), rng)

    angles = 2 * np.pi * (times - cosine_peak[:, None]) / period[:, None]
    values = (periodic * scale)[:, None] * _waveform(angles, harmonics, phases)
    values += untidy_noise(times, count, rng, drifts=periods.can_tell_drift(times))

    # The harmonics move the peak and change the swing, so both are read from a whole cycle.
    cycle = _waveform(ONE_CYCLE[None], harmonics, phases)
    peak = (cosine_peak + ONE_CYCLE[cycle.argmax(axis=1)] / (2 * np.pi) * period) % period
    amplitude = scale * np.ptp(cycle, axis=1) / 2
    # Strong harmonics give a wave several summits, and so no one peak.
    one_peak = periodic & (strength <= 1)
    amplitude = np.where(one_peak, amplitude, np.nan)
    kind = np.select([~periodic, entrained], ["noise", "entrained"], "free_running")
    return Signals(
        times=times,
        values=values,
        kind=np.strings.add(kind, np.where(periodic & (strength > 0), "_shaped", "")),
        period=np.where(periodic, period, np.nan),
        peak=np.where(one_peak, peak, np.nan),
        amplitude=amplitude,
        snr=amplitude,  # The noise has an SD near 1.
    )


def _waveform(angles: Array, harmonics: Array, phases: Array) -> Array:
    """Evaluate a cosine plus harmonics at `angles` (rows, points).

    The harmonics' amplitudes and phases are (rows, orders).
    """
    waves = np.cos(HARMONIC_ORDERS[:, None] * angles[:, None] - phases[..., None])
    return np.cos(angles) + (harmonics[..., None] * waves).sum(axis=1)


def _random_scales(count: int, n_samples: int, rng: np.random.Generator) -> Array:
    """Draw each rhythm's size, in SDs of the noise. A tenth are made ten times as large."""
    # Long series can show fainter rhythms, so they are given fainter ones.
    faintest = 0.6 * min(1, np.sqrt(24 / n_samples))
    scale = np.exp(rng.uniform(np.log(faintest), np.log(5), count))
    return scale * np.where(rng.random(count) < 0.1, 10, 1)


def untidy_noise(times: Array, count: int, rng: np.random.Generator, drifts: bool) -> Array:
    """Simulate noise (rows, samples) in which some rows have heavy tails, an outlier or a drift."""
    shape = (count, len(times))
    heavy_tailed = rng.standard_t(rng.uniform(2.5, 6, (count, 1)), shape)
    noise = np.where(rng.random((count, 1)) < 0.25, heavy_tailed, rng.standard_normal(shape))

    rows = np.flatnonzero(rng.random(count) < 0.15)
    sizes = np.exp(rng.uniform(np.log(4), np.log(40), len(rows)))
    signs = rng.choice([-1, 1], len(rows))
    noise[rows, rng.integers(len(times), size=len(rows))] += sizes * signs

    slope = rng.normal(0, 1, count) * np.exp(rng.uniform(0, 3, count))
    slope = np.where(rng.random(count) < 0.15, slope, 0)
    if drifts:
        noise += slope[:, None] * (times - times.mean()) / np.ptp(times)
    return noise
