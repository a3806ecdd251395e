"""The test sets of the JTK_CYCLE and ARSER papers, which BIO_CYCLE reuses."""

import numpy as np

from circakit.research.signals.formulas import SNR_CHOICES, add_outliers, ar1
from circakit.research.signals.signals import Signals
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_wave


def jtk_signals(
    times: Array,
    count: int,
    rng: np.random.Generator,
    periods: PeriodRange,
    clean_nulls: bool = False,
) -> Signals:
    """Half are cosines in unit noise and half are noise alone; half of each carry an outlier.

    Circadian periods run from 20 to 30 h, past the range that the detectors search.
    """
    periodic = np.arange(count) % 2 == 0
    period, amplitude = rng.uniform(1, 1.5, count) * periods.shortest, rng.uniform(1, 6, count)
    peak, cosine = _cosines(times, period, rng)
    noise = rng.standard_normal(cosine.shape)
    kinds = ["cosine_outlier", "flat" if clean_nulls else "flat_outlier", "cosine", "flat"]
    kind = np.array(kinds)[np.arange(count) % 4]
    outliers = np.zeros_like(noise)
    add_outliers(outliers, np.flatnonzero(np.arange(count) % 4 < 2), rng)
    noise += outliers * (kind != "flat")[:, None]
    values = (periodic * amplitude)[:, None] * cosine + noise
    truth = np.where(periodic, [period, peak, amplitude], np.nan)
    return Signals(times, values, kind, truth[0], truth[1], truth[2], amplitude)


def arser_signals(
    times: Array, count: int, rng: np.random.Generator, periods: PeriodRange
) -> Signals:
    """Equal shares of cosines, damped cosines, white noise and AR(1), without replicates."""
    which = np.arange(count) % 4
    period, snr = rng.uniform(*periods, count), rng.choice(SNR_CHOICES, count)
    peak, cosine = _cosines(times, period, rng)
    noise = rng.standard_normal(cosine.shape)
    wave, damping = snr[:, None] * cosine, np.exp(-0.01 * (times - times[0]))
    values = np.choose(
        which[:, None],
        [2 * wave + noise, damping * (500 + 100 * wave) + 50 * noise, noise, ar1(noise)],
    )
    kind = np.array(["cosine", "cosine_damped", "flat", "ar1"])[which]
    truth = np.where(which < 2, [period, peak, np.where(which == 0, 2, 100) * snr], np.nan)
    return Signals(times, values, kind, truth[0], truth[1], truth[2], snr)


def _cosines(times: Array, period: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    peak = rng.uniform(0, period)
    return peak, cosine_wave(times, period, peak)
