"""ARSER (Yang and Su 2010): periods from autoregressive spectra, then harmonic regression."""

import numpy as np
from scipy.signal import savgol_filter

from circakit.rhythms.baselines.autoregression import burg, spectral_peaks, yule_walker
from circakit.rhythms.baselines.likelihood import maximum_likelihood
from circakit.rhythms.fits import Fits, in_blocks, neg_log10
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design, peak_and_amplitude
from circakit.stats.regression import detrend, regress
from circakit.stats.replicates import evenly_spaced, fill_gaps, replicate_means

# ARSER's own settings: the spectrum's grid, an AR order that spans a day, and the length of series
# from which it leaves out the slow maximum-likelihood estimate.
FREQUENCIES = np.linspace(0, 0.5, 500)
ORDER_SPANS_H = 24
FEWEST_WITHOUT_LIKELIHOOD = 24


def arser(values: Array, times: Array, periods: PeriodRange, likelihood: bool = True) -> Fits:
    """Replicates are averaged. Gaps and uneven times are interpolated to find the periods only.

    `likelihood=False` is MetaCycle's ARSmle="nomle".
    """
    means, distinct = replicate_means(values, times)
    return in_blocks(
        lambda block: _fit(block, distinct, periods, likelihood), means, 60 * len(distinct)
    )


def _fit(values: Array, times: Array, periods: PeriodRange, likelihood: bool) -> Fits:
    detrended = detrend(values, times)
    count = (~np.isnan(values)).sum(axis=1)
    lowest_aic = np.full(len(values), np.inf)
    p_value, period, peak, amplitude = np.full((4, len(values)), np.nan)
    for found, choices in _candidates(detrended, times, periods, likelihood):
        # A model with as many terms as values fits anything, so it falls back to the default.
        found[2 * found.sum(axis=1) + 1 >= count] = False
        found[:, -1] = ~found.any(axis=1)
        sizes = found.sum(axis=1)
        for size in np.unique(sizes):
            rows = np.flatnonzero(sizes == size)
            kept = choices[np.nonzero(found[rows])[1]].reshape(len(rows), size)
            fit = regress(
                detrended[rows], np.hstack([cosine_design(times, each) for each in kept.T])
            )
            aic = fit.n_obs * np.log(np.maximum(fit.rss, 1e-300)) + 4 * size
            peaks, amplitudes = peak_and_amplitude(fit.coefficients.reshape(-1, size, 2), kept)
            better = np.flatnonzero(aic <= lowest_aic[rows])
            won, largest = rows[better], (better, amplitudes.argmax(axis=1)[better])
            lowest_aic[won], p_value[won] = aic[better], fit.p_value[better]
            period[won], peak[won] = kept[largest], peaks[largest]
            amplitude[won] = amplitudes[largest]
    return Fits(neg_log10(p_value), p_value, period, peak, amplitude)


def _candidates(
    detrended: Array, times: Array, periods: PeriodRange, likelihood: bool
) -> list[tuple[Array, Array]]:
    """For each spectrum: which of the periods in range are peaks. The last is the default."""
    series, step = _on_even_grid(detrended, times)
    order = max(1, int(ORDER_SPANS_H / step + 1e-9))
    if order >= len(times):
        order = len(times) // 2
    bins = np.arange(1, len(FREQUENCIES) - 1)
    hours = step / FREQUENCIES[bins]
    in_range = (hours >= periods.shortest) & (hours <= periods.longest)
    bins, choices = bins[in_range], np.append(hours[in_range], periods.middle)
    with_neighbours = FREQUENCIES[bins[0] - 1 : bins[-1] + 2] if len(bins) else FREQUENCIES[:2]
    estimators = [yule_walker, burg]
    if likelihood and len(times) < FEWEST_WITHOUT_LIKELIHOOD:
        estimators.insert(1, maximum_likelihood)
    return [
        (np.pad(spectral_peaks(estimate(copy, order), with_neighbours), ((0, 0), (0, 1))), choices)
        for copy in (_smooth(series), series)
        for estimate in estimators
    ]


def _on_even_grid(values: Array, times: Array) -> tuple[Array, float]:
    grid, step = np.linspace(times[0], times[-1], len(times), retstep=True)
    filled = fill_gaps(values, times)
    if not evenly_spaced(times):
        filled = filled @ np.array([np.interp(grid, times, unit) for unit in np.eye(len(times))])
    return filled, float(step)


def _smooth(series: Array) -> Array:
    """Savitzky-Golay, with the ends continued by odd reflection."""
    window, degree = (11, 4) if series.shape[1] > 5 else (5, 2)
    half = window // 2
    padded = np.pad(series, ((0, 0), (half, half)), mode="reflect", reflect_type="odd")
    return savgol_filter(padded, window, degree, mode="nearest")[:, half:-half]
