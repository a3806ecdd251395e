"""The Lomb-Scargle periodogram (Glynn et al. 2006), with MetaCycle's grid and p-value."""

import numpy as np

from circakit.rhythms.fits import Fits, in_blocks, neg_log10
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_means
from circakit.stats.cosine import cosine_design, peak_and_amplitude
from circakit.stats.regression import regress

FREQUENCIES_PER_SAMPLE = 4  # MetaCycle's grid.


def lomb_scargle(values: Array, times: Array, periods: PeriodRange) -> Fits:
    """Peak and amplitude are those of the least-squares cosine at the best period."""
    sampled = int((~np.isnan(values)).any(axis=0).sum())
    grid = np.linspace(1 / periods.longest, 1 / periods.shortest, FREQUENCIES_PER_SAMPLE * sampled)
    cos, sin = np.ascontiguousarray(cosine_design(times, 1 / grid).transpose(1, 2, 0))

    def fit(block: Array) -> Fits:
        power = _periodogram(block, cos, sin)
        p_value = _false_alarm(power.max(axis=1), (~np.isnan(block)).sum(axis=1))
        period = 1 / grid[power.argmax(axis=1)]
        wave = regress(block, cosine_design(times, period))
        peak, amplitude = peak_and_amplitude(wave.coefficients, period)
        return Fits(neg_log10(p_value), p_value, period, peak, amplitude)

    return in_blocks(fit, values, 8 * len(grid))


def _periodogram(values: Array, cos: Array, sin: Array) -> Array:
    """Half the sum of squares that each frequency explains, over the variance.

    The closed form of a fit on two terms, which gives every row at every frequency in five matrix
    products. `regress` would need a call for each frequency.
    """
    present = ~np.isnan(values)
    centred = np.where(present, values - row_means(values), 0)
    variance = (centred**2).sum(axis=1) / (present.sum(axis=1) - 1)
    weights = present[:1] if present.all() else present
    cc, ss, cs = weights @ cos**2 + 1e-12, weights @ sin**2 + 1e-12, weights @ (cos * sin)
    yc, ys = centred @ cos, centred @ sin
    explained = (ss * yc**2 - 2 * cs * yc * ys + cc * ys**2) / (cc * ss - cs**2)
    return explained / (2 * variance[:, None])


def _false_alarm(power: Array, count: Array) -> Array:
    """Horne and Baliunas's count of independent frequencies turns the peak into a p-value."""
    independent = np.maximum(1, np.trunc(-6.362 + 1.193 * count + 0.00098 * count**2))
    return -np.expm1(independent * np.log1p(-np.exp(-np.maximum(power, 1e-12))))
