"""The test sets of JTK_CYCLE (Hughes et al. 2010) and ARSER (Yang and Su 2010).

The BIO_CYCLE paper reuses both (its section 2.1.1).
"""

import numpy as np

from circakit.research.signals.formulas import SNR_CHOICES, add_outliers, ar1
from circakit.research.signals.signals import Signals
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_wave

JTK_KINDS = np.array(["cosine_outlier", "flat_outlier", "cosine", "flat"])
ARSER_KINDS = np.array(["cosine", "cosine_damped", "flat", "ar1"])


def jtk_signals(
    times: Array,
    count: int,
    rng: np.random.Generator,
    periods: PeriodRange,
    clean_nulls: bool = False,
) -> Signals:
    """Simulate cosines in unit noise, and as many rows of noise alone.

    Half of each have an outlier; with `clean_nulls`, only cosines do. Circadian periods run from
    20 to 30 h, past the range that the detectors search.
    """
    kind = JTK_KINDS[np.arange(count) % len(JTK_KINDS)]
    periodic = np.strings.startswith(kind, "cosine")
    period = rng.uniform(1, 1.5, count) * periods.shortest
    amplitude = rng.uniform(1, 6, count)
    peak = rng.uniform(0, period)
    cosine = cosine_wave(times, period, peak)

    noise = rng.standard_normal(cosine.shape)
    outliers = np.zeros_like(noise)
    add_outliers(outliers, np.flatnonzero(np.strings.endswith(kind, "outlier")), rng)
    if clean_nulls:
        # They are drawn and then removed, so that both variants have the same random numbers.
        outliers[~periodic] = 0
        kind[~periodic] = "flat"
    values = (periodic * amplitude)[:, None] * cosine + (noise + outliers)

    snr = amplitude  # The noise has an SD of 1.
    period, peak, amplitude = np.where(periodic, [period, peak, amplitude], np.nan)
    return Signals(times, values, kind, period, peak, amplitude, snr)


def arser_signals(
    times: Array, count: int, rng: np.random.Generator, periods: PeriodRange
) -> Signals:
    """Simulate equal numbers of cosines, damped cosines, white noise and AR(1) noise.

    `times` must hold no replicates.
    """
    kind_index = np.arange(count) % len(ARSER_KINDS)
    kind = ARSER_KINDS[kind_index]
    period = rng.uniform(*periods, count)
    snr = rng.choice(SNR_CHOICES, count)
    peak = rng.uniform(0, period)
    wave = snr[:, None] * cosine_wave(times, period, peak)
    noise = rng.standard_normal(wave.shape)
    damping = np.exp(-0.01 * (times - times[0]))
    values_by_kind = [
        2 * wave + noise,
        damping * (500 + 100 * wave) + 50 * noise,
        noise,
        ar1(noise),
    ]
    values = np.choose(kind_index[:, None], values_by_kind)

    periodic = np.strings.startswith(kind, "cosine")
    amplitude = np.where(kind == "cosine", 2, 100) * snr
    period, peak, amplitude = np.where(periodic, [period, peak, amplitude], np.nan)
    return Signals(times, values, kind, period, peak, amplitude, snr)
