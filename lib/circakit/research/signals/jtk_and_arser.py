"""The test sets of JTK_CYCLE (Hughes et al. 2010) and ARSER (Yang and Su 2010).

The BIO_CYCLE paper reuses both (its section 2.1.1).
"""

import numpy as np

from circakit.research.signals.impostors import ar1
from circakit.rhythms.biocycle.formulas import SNR_CHOICES
from circakit.rhythms.biocycle.signals import Signals
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_wave

ARSER_KINDS = np.array(["cosine", "cosine_damped", "flat", "ar1"])


def jtk_signals(
    times: Array, count: int, rng: np.random.Generator, periods: PeriodRange
) -> Signals:
    """Simulate cosines in unit noise, and as many rows of noise alone.

    Circadian periods run from 20 to 30 h, past the range that the detectors search. The paper also
    lists outliers for this set, but its numbers fit better without them.
    """
    periodic = np.arange(count) % 2 == 0
    period = rng.uniform(1, 1.5, count) * periods.shortest
    amplitude = rng.uniform(1, 6, count)
    peak = rng.uniform(0, period)
    cosine = cosine_wave(times, period, peak)
    values = (periodic * amplitude)[:, None] * cosine + rng.standard_normal(cosine.shape)

    snr = amplitude  # The noise has an SD of 1.
    period, peak, amplitude = np.where(periodic, [period, peak, amplitude], np.nan)
    kind = np.where(periodic, "cosine", "flat")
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
