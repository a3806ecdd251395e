"""The single-component cosinor."""

import numpy as np

from circakit.rhythms.fits import Fits, fit_in_blocks, neg_log10
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design, peak_and_amplitude
from circakit.stats.regression import regress


def cosinor(values: Array, times: Array, periods: PeriodRange) -> Fits:
    """F-test a cosine of the middle period against a constant, in `values` (rows, samples)."""

    def fit_block(block: Array) -> Fits:
        period = np.full(len(block), periods.middle)
        fit = regress(block, cosine_design(times, periods.middle))
        peak, amplitude = peak_and_amplitude(fit.coefficients, period)
        return Fits(neg_log10(fit.p_value), fit.p_value, period, peak, amplitude)

    return fit_in_blocks(fit_block, values, cells_per_row=4 * len(times))
