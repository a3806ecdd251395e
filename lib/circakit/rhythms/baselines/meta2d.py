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
    parts = [method(values, times, periods) for method in _methods(values, times)]
    if len(parts) == 1:
        return parts[0]
    fisher = -2 * np.log([np.where(part.p_value > 0, part.p_value, 1e-50) for part in parts])
    p_value = chdtrc(2 * len(parts), fisher.sum(axis=0))
    period = np.nanmean([part.period for part in parts], axis=0)
    angles = np.array([2 * np.pi * part.peak / part.period for part in parts])
    # The circular mean. scipy.stats.circmean takes 0.3 s for 20,000 rows if one is NaN.
    phase = np.arctan2(np.nansum(np.sin(angles), axis=0), np.nansum(np.cos(angles), axis=0))
    wave = np.cos(2 * np.pi * times / period[:, None] - phase[:, None])
    drift = np.broadcast_to(times - times.mean(), wave.shape)
    amplitude = np.abs(regress(values, np.stack([wave, drift], axis=1)).coefficients[:, 0])
    return Fits(neg_log10(p_value), p_value, period, phase / (2 * np.pi) % 1 * period, amplitude)


def _methods(values: Array, times: Array) -> list[Detector]:
    """The methods that MetaCycle runs on this design."""
    steps = np.diff(np.unique(times))
    if not evenly_spaced(times) or not np.isclose(steps[0], round(steps[0])):
        return [lomb_scargle]
    if len(steps) + 1 < len(times) or np.isnan(values).any():
        return [jtk, lomb_scargle]
    return [arser, jtk, lomb_scargle]
