"""Whether a trace has a rhythm: a likelihood-ratio test of a damped wave against the background.

The search is heuristic. It takes the peaks of two periodograms, inside the range of periods and
outside it, and fits only those. The p-value comes from a formula that was fitted to simulated flat
wells, and not from theory: see `search_p_value`.
"""

from math import log, tau
from typing import NamedTuple

import numpy as np

from circakit.recordings.background import ScaledTrace, fit_stiff_background, matern
from circakit.stats.arrays import Array
from circakit.stats.reml import RemlFit, reml, restart_variances

# The grid's half-lives, for a circadian range. A wave that fades faster is a transient.
GRID_HALF_LIVES_H = np.array([np.inf, 80, 40, 24, 16])
# The grid's frequencies, for each one that the trace's span can resolve.
GRID_STEPS_PER_PEAK = 6
# A real wave has harmonics of about these sizes, and this share of its variance wanders.
HARMONIC_SIZES = {1: 1, 2: 0.2, 3: 0.05}
WANDERING_SHARE = 0.05
WANDERING_LENGTH_H = 48
# Outside the range, only a peak of this chi-square is fitted. Such peaks get this share of the
# error rate, as in a weighted Bonferroni correction.
LEAST_OUTSIDE_CHI_SQUARE = 8
OUTSIDE_ERROR_SHARE = 0.05
# A rhythm in the range with a p-value below this is not given up for a much smaller one outside.
CONVINCING_P = 0.01
# The null may have given the rhythm to the baseline, so a fit with the wave starts no higher.
LARGEST_START_VARIANCE = 0.1
# Between these statistics a better null could change the verdict, so the null is fitted again.
DOUBTFUL_STATISTICS = (6, 80)
# The constants of `search_p_value`.
TAIL_SLOPE = 0.42
TAIL_BASE = 0.6
TAIL_PER_PEAK = 0.3


class DampedWave(NamedTuple):
    """The frequency and the damping of a cosine, whose amplitude and phase are left free."""

    frequency: float  # Cycles an hour.
    damping: float  # The envelope is exp(-damping * hours).

    def terms(self, times: Array, harmonic: int = 1) -> Array:
        """Give the damped cosine and sine at `times`, as (2, times)."""
        wave = np.exp((1j * tau * harmonic * self.frequency - self.damping) * times)
        return np.stack([wave.real, wave.imag])


class WaveFit(NamedTuple):
    """A wave that was fitted beside the background."""

    wave: DampedWave
    statistic: float  # Twice the log of the likelihood ratio.
    size: float  # The wave's root mean square, as a share of the trace's SD.
    coefficients: Array  # Of the cosine and the sine.
    variances: Array  # Of the background's kernels.


class WaveSearch(NamedTuple):
    """The search of one trace, given the background's `kernels` and their fit without a wave."""

    trace: ScaledTrace
    kernels: Array
    null: RemlFit
    time_scale: float

    def find_strongest(self, shortest: float, longest: float) -> tuple[WaveFit, float]:
        """Find the trace's rhythm, and its p-value.

        Periods beyond `shortest` and `longest` are searched too, so that a rhythm outside the range
        is not mistaken for one inside.
        """
        span = self.trace.times[-1]
        slowest = max(1 / (2 * longest), 2 / span)
        fastest = 1 / (2.5 * np.median(np.diff(self.trace.times)))
        inside = self._frequency_grid(1 / longest, min(1 / shortest, max(fastest, 1 / longest)))
        outside = np.append(
            self._frequency_grid(slowest, 1 / longest), self._frequency_grid(1 / shortest, fastest)
        )
        # The null takes a strong rhythm for baseline, so that a harmonic stands out instead.
        # Under a stiff baseline and white noise, the largest wave does. So both are tried.
        stiff = fit_stiff_background(self.trace, self.time_scale)
        backgrounds = (self.null, stiff)

        tried: list[WaveFit] = []
        for background in backgrounds:
            wave, _ = self._periodogram_peak(inside, background)
            if self._is_new(wave, tried):
                tried.append(self._fit_wave(wave, background))
        best = _choose_wave(tried)
        p_value = search_p_value(best.statistic, span * np.ptp(inside)) / (1 - OUTSIDE_ERROR_SHARE)
        if not len(outside):
            return best, min(p_value, 1.0)

        for background in backgrounds:
            wave, chi_square = self._periodogram_peak(outside, background)
            weak = chi_square < LEAST_OUTSIDE_CHI_SQUARE
            # At the range's end, this is only the flank of a peak within it.
            flank = wave.frequency in inside[[0, -1]]
            minor = p_value < CONVINCING_P and self._wave_size(wave, stiff) < best.size / 2
            if weak or flank or minor or not self._is_new(wave, tried):
                continue
            rival = self._fit_wave(wave, background)
            tried.append(rival)
            n_peaks = len(outside) / GRID_STEPS_PER_PEAK
            rival_p_value = search_p_value(rival.statistic, n_peaks) / OUTSIDE_ERROR_SHARE
            preferred = _choose_wave([best, rival]) is rival
            if preferred and (rival_p_value < p_value or _is_fundamental(rival, best)):
                best = rival
                p_value = min(p_value, rival_p_value)
        return best, min(p_value, 1.0)

    def _is_new(self, wave: DampedWave, tried: list[WaveFit]) -> bool:
        """Say whether a wave drifts from each one tried by over 0.4 cycles in the whole trace."""
        differences = np.array([fit.wave.frequency - wave.frequency for fit in tried])
        return bool((np.abs(differences) * self.trace.times[-1] > 0.4).all())

    def _wave_size(self, wave: DampedWave, background: RemlFit) -> float:
        """Give the SD of a wave that is fitted under a fixed background."""
        terms = wave.terms(self.trace.times)
        coefficients = _gls_coefficients(terms, background.precision, self.trace.values)
        return float(np.std(coefficients @ terms))

    def _frequency_grid(self, low: float, high: float) -> Array:
        """Space frequencies evenly from `low` to `high`; there are none if `high` is lower."""
        count = np.ceil((high - low) * self.trace.times[-1] * GRID_STEPS_PER_PEAK) + 1
        return np.linspace(low, high, int(count) if high >= low else 0)

    def _periodogram_peak(
        self, frequencies: Array, background: RemlFit
    ) -> tuple[DampedWave, float]:
        """Find the grid's best wave by generalised least squares, and give its chi-square."""
        times = self.trace.times
        dampings = log(2) / (GRID_HALF_LIVES_H * self.time_scale)
        angles = tau * np.outer(frequencies, times)
        envelopes = np.exp(-np.outer(dampings, times))[:, None]
        # Each is (dampings * frequencies, bins).
        cos = (np.cos(angles) * envelopes).reshape(-1, len(times))
        sin = (np.sin(angles) * envelopes).reshape(-1, len(times))
        # Weighted products of the cosine (c), the sine (s) and the values (y).
        cy = cos @ background.weighted_residuals
        sy = sin @ background.weighted_residuals
        weighted_cos = cos @ background.precision
        cc = np.einsum("ij,ij->i", weighted_cos, cos)
        cs = np.einsum("ij,ij->i", weighted_cos, sin)
        ss = np.einsum("ij,ij->i", sin @ background.precision, sin)
        determinant = cc * ss * (1 + 1e-9) - cs * cs
        chi_squares = (cy * cy * ss - 2 * cy * sy * cs + sy * sy * cc) / determinant
        damping_index, frequency_index = divmod(int(chi_squares.argmax()), len(frequencies))
        return DampedWave(frequencies[frequency_index], dampings[damping_index]), chi_squares.max()

    def _fit_wave(self, wave: DampedWave, background: RemlFit) -> WaveFit:
        """Refine a wave and fit the variances in turn, twice, and compare the fit with the null.

        The wave enters as one more variance component: restricted likelihoods can be compared only
        between models with the same fixed effects.
        """
        trace, times = self.trace, self.trace.times
        lags = np.abs(times[:, None] - times)
        wandering = matern(lags, WANDERING_LENGTH_H * self.time_scale)
        coherence = 1 - WANDERING_SHARE + WANDERING_SHARE * wandering
        variances = np.minimum(restart_variances(self.null, self.kernels), LARGEST_START_VARIANCE)
        fit = background
        for _ in range(2):
            wave, coefficients = self._refine_wave(wave, fit.precision)
            terms = np.vstack([size * wave.terms(times, k) for k, size in HARMONIC_SIZES.items()])
            kernels = np.concatenate([self.kernels, [terms.T @ terms * coherence]])
            start = np.append(variances, coefficients @ coefficients / 2)
            fit = reml(trace.values, trace.line, kernels, start)
            variances = restart_variances(fit, kernels)[:-1]
        statistic = 2 * (fit.log_likelihood - self.null.log_likelihood)
        if DOUBTFUL_STATISTICS[0] < statistic < DOUBTFUL_STATISTICS[1]:
            # The gain may come from a better background, which the null's first fit missed.
            second_null = reml(trace.values, trace.line, self.kernels, variances)
            statistic = min(statistic, 2 * (fit.log_likelihood - second_null.log_likelihood))
        size = np.sqrt(np.mean((fit.variances[-1] * kernels[-1] @ fit.weighted_residuals) ** 2))
        return WaveFit(wave, max(statistic, 0), size, coefficients, variances)

    def _refine_wave(self, wave: DampedWave, precision: Array) -> tuple[DampedWave, Array]:
        """Take three Gauss-Newton steps. Returns the wave, and its cosine's and sine's weights."""
        times, values = self.trace.times, self.trace.values
        fastest_damping = log(2) / (GRID_HALF_LIVES_H[-1] * self.time_scale)
        for _ in range(3):
            terms = wave.terms(times)
            coefficients = _gls_coefficients(terms, precision, values)
            design = np.vstack([terms, wave_derivatives(times, terms, coefficients)])
            step = _gls_coefficients(design, precision, values)[2:]
            wave = step_wave(wave, step, times[-1], fastest_damping)
        return wave, _gls_coefficients(wave.terms(times), precision, values)


def _choose_wave(fits: list[WaveFit]) -> WaveFit:
    """Choose the wave of the largest statistic, unless it is a harmonic of another."""
    best = max(fits, key=lambda fit: fit.statistic)
    return next((fit for fit in fits if _is_fundamental(fit, best)), best)


def _is_fundamental(slow: WaveFit, fast: WaveFit) -> bool:
    """Say whether `fast` is only the second or third harmonic of `slow`.

    Noise falls with frequency, which flatters a harmonic's statistic. So `slow` need only be the
    larger wave, with a third of that statistic.
    """
    ratio = fast.wave.frequency / slow.wave.frequency
    in_step = any(abs(ratio / multiple - 1) < 0.1 for multiple in (2, 3))
    return in_step and slow.size > fast.size and slow.statistic > fast.statistic / 3


def search_p_value(statistic: float, n_peaks: float) -> float:
    """Give the chance of such a statistic in a flat trace, at any of `n_peaks` frequencies.

    Those are the frequencies that the trace can tell apart, and the number that reach the statistic
    is taken as Poisson. Its mean is an empirical formula, fitted to simulated flat wells, so the
    p-value holds only as far as real noise is like theirs.
    """
    expected = (TAIL_BASE + TAIL_PER_PEAK * n_peaks) * np.exp(-TAIL_SLOPE * statistic)
    return float(-np.expm1(-expected)) if statistic > 0 else 1.0


def wave_derivatives(times: Array, terms: Array, coefficients: Array) -> Array:
    """Differentiate `coefficients @ terms` by the frequency and by the damping, as (2, times)."""
    cosine, sine = coefficients
    return np.stack([tau * times * ([sine, -cosine] @ terms), -times * (coefficients @ terms)])


def step_wave(wave: DampedWave, step: Array, span: float, fastest_damping: float) -> DampedWave:
    """Add `step` to a wave's frequency and damping, within limits set by the trace's `span`.

    The frequency stays on its peak of the spectrum, and the wave grows at most e squared times.
    """
    frequency = wave.frequency + np.clip(step[0], -0.2 / span, 0.2 / span)
    damping = wave.damping + np.clip(step[1], -1.5 / span, 1.5 / span)
    return DampedWave(max(frequency, 0.5 / span), np.clip(damping, -2 / span, fastest_damping))


def _gls_coefficients(design: Array, precision: Array, values: Array) -> Array:
    """Regress `values` on `design` (terms, bins), by generalised least squares."""
    weighted = design @ precision
    return np.linalg.lstsq(weighted @ design.T, weighted @ values)[0]
