"""One cosine at the middle of the period range, F-tested against a constant."""

import numpy as np

from circakit.rhythms.fits import Fits, in_blocks, neg_log10
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design, peak_and_amplitude
from circakit.stats.regression import regress


def cosinor(values: Array, times: Array, periods: PeriodRange) -> Fits:
    def fit(block: Array) -> Fits:
        period = np.full(len(block), periods.middle)
        wave = regress(block, cosine_design(times, periods.middle))
        peak, amplitude = peak_and_amplitude(wave.coefficients, period)
        return Fits(neg_log10(wave.p_value), wave.p_value, period, peak, amplitude)

    return in_blocks(fit, values, 4 * len(times))
