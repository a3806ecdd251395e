"""Whether a trace has a rhythm: a damped cosine against the background alone."""

from math import log, tau
from typing import NamedTuple

import numpy as np

from circakit.recordings.background import Series, matern, stiff_fit
from circakit.stats.arrays import Array
from circakit.stats.reml import RemlFit, reml, revived

# For a circadian range. A wave that fades faster than the last is a transient.
HALF_LIVES_H = np.array([np.inf, 80, 40, 24, 16])
# A real wave has harmonics of about these sizes, and this share of its variance wanders.
HARMONICS = {1: 1, 2: 0.2, 3: 0.05}
WANDERING, WANDERING_H = 0.05, 48
STEPS_PER_PEAK = 6
# Outside the range, only a peak of this chi-square is fitted, and it gets this share of the level.
WORTH_FITTING, OUTSIDE_SHARE = 8, 0.05
CLEAR_P = 0.01
# The null may have given the rhythm to the baseline, so a fit with the wave starts no higher.
START = 0.1
DOUBTFUL = (6, 80)
# The null's tail, fitted to simulated flat wells: see `p_value`.
TAIL_SLOPE, TAIL_BASE, TAIL_PER_PEAK = 0.42, 0.6, 0.3


class Wave(NamedTuple):
    frequency: float  # Cycles an hour.
    damping: float  # The envelope is exp(-damping * hours).

    def terms(self, times: Array, harmonic: int = 1) -> Array:
        """The damped cosine and sine."""
        wave = np.exp((1j * tau * harmonic * self.frequency - self.damping) * times)
        return np.stack([wave.real, wave.imag])


class Candidate(NamedTuple):
    wave: Wave
    statistic: float  # Twice the log of the likelihood ratio.
    size: float  # The wave's root mean square.
    coefficients: Array  # Of the cosine and the sine.
    variances: Array  # The background's.


class Search(NamedTuple):
    series: Series
    kernels: Array
    null: RemlFit
    stretch: float

    def strongest(self, shortest: float, longest: float) -> tuple[Candidate, float]:
        """The rhythm, and its p-value. One outside the range is not mistaken for one inside."""
        span, step = self.series.times[-1], np.median(np.diff(self.series.times))
        slowest, fastest = max(1 / (2 * longest), 2 / span), 1 / (2.5 * step)
        inside = self._grid(1 / longest, min(1 / shortest, max(fastest, 1 / longest)))
        outside = np.append(self._grid(slowest, 1 / longest), self._grid(1 / shortest, fastest))
        # The null takes a strong rhythm for baseline, so that a harmonic stands out instead.
        # Under a stiff baseline and white noise, the largest wave does.
        noises = self.null, stiff_fit(self.series, self.stretch)
        tried: list[Candidate] = []
        for noise in noises:
            if self._is_new(wave := self._peak(inside, noise)[0], tried):
                tried.append(self._fitted(wave, noise))
        best = _likeliest(tried)
        p = p_value(best.statistic, span * np.ptp(inside)) / (1 - OUTSIDE_SHARE)
        for noise in noises if len(outside) else ():
            wave, square = self._peak(outside, noise)
            # At the range's end, this is only the flank of a peak within it.
            flank = wave.frequency in inside[[0, -1]]
            minor = p < CLEAR_P and self._size(wave, noises[1]) < best.size / 2
            if square < WORTH_FITTING or flank or minor or not self._is_new(wave, tried):
                continue
            tried.append(other := self._fitted(wave, noise))
            other_p = p_value(other.statistic, len(outside) / STEPS_PER_PEAK) / OUTSIDE_SHARE
            if _likeliest([best, other]) is other and (other_p < p or _leads(other, best)):
                best, p = other, min(p, other_p)
        return best, min(p, 1.0)

    def _is_new(self, wave: Wave, tried: list[Candidate]) -> bool:
        gaps = np.array([each.wave.frequency - wave.frequency for each in tried])
        return bool((np.abs(gaps) * self.series.times[-1] > 0.4).all())

    def _size(self, wave: Wave, noise: RemlFit) -> float:
        terms = wave.terms(self.series.times)
        return float(np.std(_solved(terms, noise.precision, self.series.values) @ terms))

    def _grid(self, low: float, high: float) -> Array:
        count = np.ceil((high - low) * self.series.times[-1] * STEPS_PER_PEAK) + 1
        return np.linspace(low, high, int(count) if high >= low else 0)

    def _peak(self, frequencies: Array, noise: RemlFit) -> tuple[Wave, float]:
        """The best wave on a grid by generalised least squares, and its chi-square."""
        times, dampings = self.series.times, log(2) / (HALF_LIVES_H * self.stretch)
        angles, envelopes = tau * np.outer(frequencies, times), np.exp(-np.outer(dampings, times))
        cos, sin = (
            (f(angles) * envelopes[:, None]).reshape(-1, len(times)) for f in (np.cos, np.sin)
        )
        weighted, a, b = cos @ noise.precision, cos @ noise.scores, sin @ noise.scores
        cc, cs = np.einsum("ij,ij->i", weighted, cos), np.einsum("ij,ij->i", weighted, sin)
        ss = np.einsum("ij,ij->i", sin @ noise.precision, sin)
        squares = (a * a * ss - 2 * a * b * cs + b * b * cc) / (cc * ss * (1 + 1e-9) - cs * cs)
        damping, frequency = divmod(int(squares.argmax()), len(frequencies))
        return Wave(frequencies[frequency], dampings[damping]), squares.max()

    def _fitted(self, wave: Wave, noise: RemlFit) -> Candidate:
        """The wave is one more variance component, so that the two likelihoods compare."""
        series, times, fit = self.series, self.series.times, noise
        start = np.minimum(revived(self.null, self.kernels), START)
        lags = np.abs(times[:, None] - times)
        coherence = 1 - WANDERING + WANDERING * matern(lags, WANDERING_H * self.stretch)
        for _ in range(2):
            wave, coefficients = self._refined(wave, fit.precision)
            terms = np.vstack([size * wave.terms(times, k) for k, size in HARMONICS.items()])
            kernels = np.concatenate([self.kernels, [terms.T @ terms * coherence]])
            start = np.append(start[: len(self.kernels)], coefficients @ coefficients / 2)
            fit = reml(series.values, series.line, kernels, start)
            start = revived(fit, kernels)
        statistic = 2 * (fit.log_likelihood - self.null.log_likelihood)
        if DOUBTFUL[0] < statistic < DOUBTFUL[1]:
            # The gain may come from a better background, which the null's own fit missed.
            null = reml(series.values, series.line, self.kernels, start[:-1])
            statistic = min(statistic, 2 * (fit.log_likelihood - null.log_likelihood))
        size = np.sqrt(np.mean((fit.variances[-1] * kernels[-1] @ fit.scores) ** 2))
        return Candidate(wave, max(statistic, 0), size, coefficients, start[:-1])

    def _refined(self, wave: Wave, precision: Array) -> tuple[Wave, Array]:
        """By Gauss and Newton, with the cosine's and the sine's coefficients."""
        times, values = self.series.times, self.series.values
        fastest = log(2) / (HALF_LIVES_H[-1] * self.stretch)
        for _ in range(3):
            terms = wave.terms(times)
            coefficients = _solved(terms, precision, values)
            design = np.vstack([terms, slopes(times, terms, coefficients)])
            wave = moved(wave, _solved(design, precision, values)[2:], times[-1], fastest)
        return wave, _solved(wave.terms(times), precision, values)


def _likeliest(candidates: list[Candidate]) -> Candidate:
    best = max(candidates, key=lambda each: each.statistic)
    return next((each for each in candidates if _leads(each, best)), best)


def _leads(slow: Candidate, fast: Candidate) -> bool:
    """Whether `fast` is a harmonic of `slow`. Noise falls with frequency, which flatters it."""
    ratio = fast.wave.frequency / slow.wave.frequency
    in_step = any(abs(ratio / multiple - 1) < 0.1 for multiple in (2, 3))
    return in_step and slow.size > fast.size and slow.statistic > fast.statistic / 3


def p_value(statistic: float, peaks: float) -> float:
    """The chance that the best of a search over so many independent frequencies does as well."""
    expected = (TAIL_BASE + TAIL_PER_PEAK * peaks) * np.exp(-TAIL_SLOPE * statistic)
    return float(-np.expm1(-expected)) if statistic > 0 else 1.0


def slopes(times: Array, terms: Array, coefficients: Array) -> Array:
    """A wave's derivatives by its frequency and by its damping."""
    cosine, sine = coefficients
    return np.stack([tau * times * ([sine, -cosine] @ terms), -times * (coefficients @ terms)])


def moved(wave: Wave, step: Array, span: float, fastest_damping: float) -> Wave:
    """A step stays on its own peak of the spectrum, and a wave grows at most e squared times."""
    frequency = wave.frequency + np.clip(step[0], -0.2 / span, 0.2 / span)
    damping = wave.damping + np.clip(step[1], -1.5 / span, 1.5 / span)
    return Wave(max(frequency, 0.5 / span), np.clip(damping, -2 / span, fastest_damping))


def _solved(design: Array, precision: Array, values: Array) -> Array:
    weighted = design @ precision
    return np.linalg.lstsq(weighted @ design.T, weighted @ values)[0]
