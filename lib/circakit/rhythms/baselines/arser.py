"""ARSER (Yang and Su 2010): periods from autoregressive spectra, then harmonic regression."""

import numpy as np
from scipy.signal import savgol_filter

from circakit.rhythms.baselines.autoregression import burg, spectral_peaks, yule_walker
from circakit.rhythms.baselines.likelihood import maximum_likelihood
from circakit.rhythms.fits import Fits, fit_in_blocks, neg_log10
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design, peak_and_amplitude
from circakit.stats.regression import detrend, regress
from circakit.stats.replicates import evenly_spaced, interpolate_gaps, replicate_means

# These settings are ARSER's own.
SPECTRUM_FREQUENCIES = np.linspace(0, 0.5, 500)  # In cycles per step.
AR_ORDER_SPAN_H = 24
# From this many times on, it leaves out the slow maximum-likelihood estimate.
FEWEST_TIMES_WITHOUT_LIKELIHOOD = 24


def arser(
    values: Array,
    times: Array,
    periods: PeriodRange,
    likelihood: bool = True,
    interpolate: bool = True,
) -> Fits:
    """Test each row of `values` (rows, samples) by ARSER, after averaging replicates.

    Missing values and uneven times are interpolated only to find the periods. Without
    `interpolate`, every interval is taken to equal the first, as in R. `likelihood=False` is
    MetaCycle's ARSmle="nomle".
    """
    means, distinct_times = replicate_means(values, times)

    def fit_block(block: Array) -> Fits:
        detrended = detrend(block, distinct_times)
        series, step_h = interpolate_gaps(detrended, distinct_times), np.diff(distinct_times)[0]
        if interpolate:
            series, step_h = _on_even_grid(series, distinct_times)
        candidates, peaks_by_spectrum = _peak_periods(series, step_h, periods, likelihood)
        candidates = np.append(candidates, periods.middle)
        return _best_harmonic_regression(detrended, distinct_times, candidates, peaks_by_spectrum)

    return fit_in_blocks(fit_block, means, cells_per_row=60 * len(distinct_times))


def _best_harmonic_regression(
    detrended: Array, times: Array, candidates: Array, peaks_by_spectrum: list[Array]
) -> Fits:
    """Fit cosines at the peaks of each spectrum, and keep each row's fit of lowest AIC.

    The period, peak and amplitude are those of that fit's largest cosine. `candidates` has the
    periods that the peaks' masks refer to, and last the middle of the range.
    """
    n_values = (~np.isnan(detrended)).sum(axis=1)
    lowest_aic = np.full(len(detrended), np.inf)
    p_value, period, peak, amplitude = np.full((4, len(detrended)), np.nan)
    for is_peak in peaks_by_spectrum:
        # A row takes the middle period if it has no peak, or so many that they would fit anything.
        is_peak[2 * is_peak.sum(axis=1) + 1 >= n_values] = False
        chosen = np.column_stack([is_peak, ~is_peak.any(axis=1)])
        n_chosen = chosen.sum(axis=1)
        for n_cosines in np.unique(n_chosen):  # Rows with as many cosines are fitted together.
            rows = np.flatnonzero(n_chosen == n_cosines)
            row_periods = candidates[np.nonzero(chosen[rows])[1]].reshape(len(rows), n_cosines)
            design = np.hstack([cosine_design(times, column) for column in row_periods.T])
            fit = regress(detrended[rows], design)
            aic = fit.n_obs * np.log(np.maximum(fit.rss, 1e-300)) + 4 * n_cosines
            waves = fit.coefficients.reshape(-1, n_cosines, 2)
            peaks, amplitudes = peak_and_amplitude(waves, row_periods)

            better = np.flatnonzero(aic <= lowest_aic[rows])
            largest = amplitudes.argmax(axis=1)[better]
            improved = rows[better]
            lowest_aic[improved] = aic[better]
            p_value[improved] = fit.p_value[better]
            period[improved] = row_periods[better, largest]
            peak[improved] = peaks[better, largest]
            amplitude[improved] = amplitudes[better, largest]
    return Fits(neg_log10(p_value), p_value, period, peak, amplitude)


def _peak_periods(
    series: Array, step_h: float, periods: PeriodRange, likelihood: bool
) -> tuple[Array, list[Array]]:
    """Return the grid's periods in range, and each spectrum's peaks as a mask (rows, periods).

    There is a spectrum for each estimator, of the series both smoothed and as it is.
    """
    n_times = series.shape[1]
    order = max(1, int(AR_ORDER_SPAN_H / step_h + 1e-9))
    if order >= n_times:
        order = n_times // 2

    bins = np.arange(1, len(SPECTRUM_FREQUENCIES) - 1)
    bin_periods = step_h / SPECTRUM_FREQUENCIES[bins]
    in_range = (bin_periods >= periods.shortest) & (bin_periods <= periods.longest)
    bins = bins[in_range]
    # A peak is judged against its neighbours, so one more frequency is needed at each end.
    if len(bins):
        frequencies = SPECTRUM_FREQUENCIES[bins[0] - 1 : bins[-1] + 2]
    else:
        frequencies = SPECTRUM_FREQUENCIES[:2]

    estimators = [yule_walker, burg]
    if likelihood and n_times < FEWEST_TIMES_WITHOUT_LIKELIHOOD:
        estimators = [yule_walker, maximum_likelihood, burg]
    peaks_by_spectrum = [
        spectral_peaks(estimator(version, order), frequencies)
        for version in (_smooth(series), series)
        for estimator in estimators
    ]
    return bin_periods[in_range], peaks_by_spectrum


def _on_even_grid(series: Array, times: Array) -> tuple[Array, float]:
    """Interpolate the rows to as many evenly spaced times, and return them with the step."""
    grid, step_h = np.linspace(times[0], times[-1], len(times), retstep=True)
    if not evenly_spaced(times):
        interpolation = np.array([np.interp(grid, times, unit) for unit in np.eye(len(times))])
        series = series @ interpolation
    return series, float(step_h)


def _smooth(series: Array) -> Array:
    """Apply a Savitzky-Golay filter to each row, with its ends continued by odd reflection."""
    window, degree = (11, 4) if series.shape[1] > 5 else (5, 2)
    half = window // 2
    padded = np.pad(series, ((0, 0), (half, half)), mode="reflect", reflect_type="odd")
    return savgol_filter(padded, window, degree, mode="nearest")[:, half:-half]
