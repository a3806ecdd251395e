"""The Lomb-Scargle periodogram (Glynn et al. 2006), with MetaCycle's grid and p-value."""

import numpy as np

from circakit.rhythms.fits import Fits, fit_in_blocks, neg_log10
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_means
from circakit.stats.cosine import cosine_design, peak_and_amplitude
from circakit.stats.regression import regress

FREQUENCIES_PER_SAMPLE = 4  # MetaCycle's grid.


def lomb_scargle(values: Array, times: Array, periods: PeriodRange) -> Fits:
    """Test each row of `values` (rows, samples) by the highest peak of its periodogram.

    The time of the peak and the amplitude are those of the least-squares cosine at that period.
    """
    n_samples = int((~np.isnan(values)).any(axis=0).sum())
    n_frequencies = FREQUENCIES_PER_SAMPLE * n_samples
    frequencies = np.linspace(1 / periods.longest, 1 / periods.shortest, n_frequencies)
    cos, sin = np.ascontiguousarray(cosine_design(times, 1 / frequencies).transpose(1, 2, 0))

    def fit_block(block: Array) -> Fits:
        power = _periodogram(block, cos, sin)
        p_value = _false_alarm_probability(power.max(axis=1), (~np.isnan(block)).sum(axis=1))
        period = 1 / frequencies[power.argmax(axis=1)]
        fit = regress(block, cosine_design(times, period))
        peak, amplitude = peak_and_amplitude(fit.coefficients, period)
        return Fits(neg_log10(p_value), p_value, period, peak, amplitude)

    return fit_in_blocks(fit_block, values, cells_per_row=8 * n_frequencies)


def _periodogram(values: Array, cos: Array, sin: Array) -> Array:
    """Return half the sum of squares that each frequency explains, over the row's variance.

    `cos` and `sin` are (samples, frequencies), and the result is (rows, frequencies). This closed
    form of a fit on two terms takes five matrix products, where `regress` would need a call for
    each frequency.
    """
    present = ~np.isnan(values)
    centred = np.where(present, values - row_means(values), 0)
    variance = (centred**2).sum(axis=1) / (present.sum(axis=1) - 1)
    weights = present[:1] if present.all() else present
    # Sums of products of the cosine (c), the sine (s) and the values (y).
    cc = weights @ cos**2 + 1e-12
    ss = weights @ sin**2 + 1e-12
    cs = weights @ (cos * sin)
    yc = centred @ cos
    ys = centred @ sin
    explained = (ss * yc**2 - 2 * cs * yc * ys + cc * ys**2) / (cc * ss - cs**2)
    return explained / (2 * variance[:, None])


def _false_alarm_probability(power: Array, n_values: Array) -> Array:
    """Return 1 - (1 - exp(-power))^M, for M independent frequencies (Horne and Baliunas 1986)."""
    n_independent = np.maximum(1, np.trunc(-6.362 + 1.193 * n_values + 0.00098 * n_values**2))
    return -np.expm1(n_independent * np.log1p(-np.exp(-np.maximum(power, 1e-12))))
