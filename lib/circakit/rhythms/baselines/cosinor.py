"""One cosine at the middle of the period range, F-tested against a constant."""

import numpy as np

from circakit.rhythms.fits import Fits, Periods, in_blocks, surprise
from circakit.stats.arrays import Array
from circakit.stats.regression import peak_and_amplitude, regress, waves


def cosinor(values: Array, times: Array, periods: Periods) -> Fits:
    def fit(block: Array) -> Fits:
        period = np.full(len(block), periods.middle)
        wave = regress(block, waves(times, period))
        peak, amplitude = peak_and_amplitude(wave.coefficients, period)
        return Fits(surprise(wave.p_value), wave.p_value, period, peak, amplitude)

    return in_blocks(fit, values, 4 * len(times))
