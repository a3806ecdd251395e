"""The paper's estimates of phase and amplitude, given a period, and an interval for the peak."""

import numpy as np
from scipy.special import stdtrit

from circakit.arrays import Array, row_means
from circakit.circular import signed_gap
from circakit.rhythms.regression import Regression, detrend, peak_and_amplitude, waves

COVERAGE = 0.9


def peak_time(series: Array, times: Array, period: Array) -> Array:
    """Where the cosine with the largest inner product with the series peaks (section 3.1.3)."""
    products = (waves(times, period) @ (series - row_means(series))[:, :, None])[:, :, 0]
    return peak_and_amplitude(products, period)[0]


def amplitude(series: Array, times: Array, period: Array, peak: Array) -> Array:
    """Equation 3: the detrended series' spread over that of a unit cosine."""
    unit = np.cos(2 * np.pi * (times - peak[:, None]) / period[:, None])
    return detrend(series, times).std(axis=1) / np.maximum(unit.std(axis=1), 1e-12)


def peak_interval(wave: Regression, period: Array, peak: Array) -> tuple[Array, Array]:
    """Fieller's 90% bounds for a fitted cosine's peak, as hours from `peak`, which they include."""
    fitted, size = peak_and_amplitude(wave.coefficients, period)
    error = np.sqrt(2 * wave.unexplained / wave.freedom / wave.count)
    reach = stdtrit(wave.freedom, (1 + COVERAGE) / 2) * error / np.maximum(size, 1e-150)
    margin = np.arcsin(np.minimum(reach, 1)) / (2 * np.pi) * period
    offset, anywhere = signed_gap(fitted, peak, period), COVERAGE * period / 2
    return (
        np.where(reach < 1, np.minimum(offset - margin, 0), -anywhere),
        np.where(reach < 1, np.maximum(offset + margin, 0), anywhere),
    )
