"""MetaCycle's meta2d (Wu et al. 2016): the other baselines, combined."""

import numpy as np
from scipy.special import chdtrc

from circakit.rhythms.baselines.arser import arser
from circakit.rhythms.baselines.jtk import jtk
from circakit.rhythms.baselines.lomb_scargle import lomb_scargle
from circakit.rhythms.fits import Detector, Fits, neg_log10
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.regression import regress
from circakit.stats.replicates import evenly_spaced


def meta2d(values: Array, times: Array, periods: PeriodRange) -> Fits:
    """Run ARSER, JTK_CYCLE and Lomb-Scargle on `values` (rows, samples), and combine them."""
    fits = [method(values, times, periods) for method in _applicable_methods(values, times)]
    return fits[0] if len(fits) == 1 else combine_fits(fits, values, times)


def combine_fits(fits: list[Fits], values: Array, times: Array) -> Fits:
    """Combine several methods' fits of the same `values` (rows, samples).

    P-values are combined by Fisher's method, periods by their mean, and phases by their circular
    mean. The amplitude is that of the resulting cosine, fitted beside a straight line.
    """
    p_values = [np.where(fit.p_value > 0, fit.p_value, 1e-50) for fit in fits]
    chi_squared = (-2 * np.log(p_values)).sum(axis=0)
    p_value = chdtrc(2 * len(fits), chi_squared)

    period = np.nanmean([fit.period for fit in fits], axis=0)
    phases = np.array([2 * np.pi * fit.peak / fit.period for fit in fits])
    # scipy.stats.circmean takes 0.3 s for 20,000 rows if one is NaN.
    phase = np.arctan2(np.nansum(np.sin(phases), axis=0), np.nansum(np.cos(phases), axis=0))
    peak = phase / (2 * np.pi) % 1 * period

    wave = np.cos(2 * np.pi * times / period[:, None] - phase[:, None])
    drift = np.broadcast_to(times - times.mean(), wave.shape)
    amplitude = np.abs(regress(values, np.stack([wave, drift], axis=1)).coefficients[:, 0])
    return Fits(neg_log10(p_value), p_value, period, peak, amplitude)


def _applicable_methods(values: Array, times: Array) -> list[Detector]:
    """List the methods that MetaCycle runs on this design."""
    steps = np.diff(np.unique(times))
    if not evenly_spaced(times) or not np.isclose(steps[0], round(steps[0])):
        return [lomb_scargle]
    has_replicates = len(steps) + 1 < len(times)
    if has_replicates or np.isnan(values).any():
        return [jtk, lomb_scargle]
    return [arser, jtk, lomb_scargle]
