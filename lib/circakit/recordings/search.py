"""Whether each trace has a rhythm, and roughly which.

The p-value is the harmonic mean (Wilson 2019) of the periodogram's p-values, over all the waves and
backgrounds. Each background is weighted by its likelihood, so doubt about the noise is paid for.
"""

from math import ceil, log, tau
from typing import NamedTuple, Self

import numpy as np

from circakit.recordings.background import late_start_terms
from circakit.recordings.binning import Plate
from circakit.recordings.periodogram import DAMPINGS, Periodogram, WaveTests
from circakit.recordings.reml import batches
from circakit.stats.arrays import Array

# The grid's frequencies, for each one that the span can resolve.
OVERSAMPLING = 4
# The weights of periods outside the range, and of sharp waves such as bouts of activity.
OUTSIDE_WEIGHT = 0.05
SHARP_WEIGHT = 0.05
# A sharp wave has up to so many harmonics, of which none explains more than this share.
MOST_HARMONICS = 12
LARGEST_HARMONIC_SHARE = 0.25
# In fewer cycles, a slow wave cannot be told from the baseline, or a harmonic from the next.
FEWEST_CYCLES = 2.7
# Simulated flat wells reach a given harmonic mean up to twice as often as its value says.
P_VALUE_FACTOR = 2
# A wave that shows only once a stronger one is removed must have such a p-value.
CONVINCING_P = 0.01


class Search(NamedTuple):
    """Each well's p-value, and its best wave and background, from which the fit starts."""

    p_value: Array  # (wells,) As are the next two.
    frequency: Array
    damping: Array
    variances: Array  # (wells, 6) Of the background's five kernels, and of the white noise.

    def take(self, wells: Array | tuple[Array, Array]) -> Self:
        """Give the searches of some wells."""
        return type(self)(*(field[wells] for field in self))


class _Candidates(NamedTuple):
    """The waves that a search weighs: first cosines, and then sharp waves."""

    frequencies: Array  # (waves,) As are the next two.
    weights: Array
    columns: Array  # The periodogram's nearest frequency.
    # (the periodogram's frequencies, sharp waves) 1 where it is one of the wave's harmonics.
    harmonics: Array


def search_plate(plate: Plate, shortest: float, longest: float) -> Search:
    """Test each well for a rhythm, and find its strongest.

    Periods beyond `shortest` and `longest` are searched too, so that a rhythm outside the range is
    not mistaken for one inside.
    """
    # The frequencies are multiples of the first, so that the harmonics of each are among them.
    step = 1 / (OVERSAMPLING * np.ptp(plate.times))
    grid = step * np.arange(1, ceil(max(1 / (2.05 * plate.width), 1 / shortest) / step) + 1)
    slowest, fastest = 1 / longest - step / 2, 1 / shortest + step / 2
    periodogram = Periodogram(plate, grid)
    response = _search_response(plate)
    nuisance = np.hstack([plate.jump_terms, late_start_terms(plate)])
    candidates = _all_waves(grid, slowest, fastest)
    search = _find_strongest(periodogram, candidates, plate, response, nuisance)

    # A swell of the baseline may outdo a rhythm in the range, and so may the rhythm's own harmonic.
    # So remove a wave that could be either, and look again for a cosine in the range.
    could_be_harmonic = search.frequency >= min(2 * slowest, fastest)
    suspect = could_be_harmonic | (search.frequency < slowest)
    wells = np.flatnonzero(suspect & (search.p_value < 5 * CONVINCING_P))
    if len(wells):
        first = search.take(wells)
        removed = _removal_terms(plate.times, first, could_be_harmonic[wells])
        second = _find_strongest(
            periodogram,
            _cosines_in_range(grid, slowest, fastest),
            plate.take(wells),
            response[wells],
            np.hstack([nuisance[wells], removed]),
        )
        # A harmonic hides only a slower wave, and a swell only a faster one. Anything else, or
        # anything too near the first wave, is what its fit left over.
        ratio = second.frequency / first.frequency
        apart = np.where(could_be_harmonic[wells], 1 / ratio, ratio) > 1.5
        hidden = apart & (second.p_value < CONVINCING_P)
        for kept, found in zip(search[1:], second[1:], strict=True):
            kept[wells[hidden]] = found[hidden]
    return search


def _search_response(plate: Plate) -> Array:
    """Give the traces (wells, bins) on a scale on which their noise is about steady."""
    level = plate.levels()
    response = plate.working_response(level)
    response = (response - plate.mean(response)) * plate.present
    # With no level to divide by, the noise would swell and fade with the baseline that was lost.
    return np.where(np.isnan(level), response / plate.noise_trend(level), response)


def _cosines_in_range(grid: Array, slowest: float, fastest: float) -> _Candidates:
    columns = np.flatnonzero((slowest <= grid) & (grid <= fastest))
    weights = np.full(len(columns), 1 / len(columns))
    return _Candidates(grid[columns], weights, columns, np.zeros((len(grid), 0), np.float32))


def _all_waves(grid: Array, slowest: float, fastest: float) -> _Candidates:
    """List the cosines in the range, those outside it, and the sharp waves."""
    step = grid[0]
    resolved = FEWEST_CYCLES * OVERSAMPLING * step
    inside = _cosines_in_range(grid, slowest, fastest).columns
    outside = np.setdiff1d(np.flatnonzero(grid >= max(slowest / 2, resolved)), inside)
    # Sharp waves lie closer together than the grid's, so that their harmonics miss no peak.
    # They go on past the range, or bouts every 12 h would be best fitted as a wave of 24.
    sharp = np.arange(max(slowest, resolved), max(fastest, grid[-1] / 2), step / 3)
    orders = np.arange(1, min(ceil(grid[-1] / max(slowest, resolved)), MOST_HARMONICS) + 1)
    columns = np.round(np.outer(sharp, orders) / step).astype(int) - 1

    counts = np.array([len(inside), len(outside), len(sharp)])
    shares = np.array([1 - OUTSIDE_WEIGHT - SHARP_WEIGHT, OUTSIDE_WEIGHT, SHARP_WEIGHT])
    return _Candidates(
        frequencies=np.concatenate([grid[inside], grid[outside], sharp]),
        weights=np.repeat(shares / np.maximum(counts, 1), counts),
        columns=np.concatenate([inside, outside, np.minimum(columns[:, 0], len(grid) - 1)]),
        harmonics=(np.arange(len(grid))[:, None, None] == columns).any(axis=2).astype(np.float32),
    )


def _find_strongest(
    periodogram: Periodogram,
    candidates: _Candidates,
    plate: Plate,
    response: Array,
    nuisance: Array,
) -> Search:
    """Combine each well's tests into one p-value, and pick the wave with the most evidence."""
    n_cosines = len(candidates.columns) - candidates.harmonics.shape[1]
    # The pick ignores the weight of the user's range, which must not draw a rhythm into it.
    log_odds = np.where(np.arange(len(candidates.columns)) < n_cosines, 0, log(SHARP_WEIGHT))
    parts = []
    for wells in batches(len(response), periodogram.overlap.size):
        tests = periodogram.test(plate.take(wells), response[wells], nuisance[wells])
        # Logs of weight / p, as (wells, backgrounds, dampings, frequencies).
        cosines = np.log(1 - tests.explained) * -tests.powers[:, None, :, None]
        cosines += tests.log_weights[..., None, None]
        by_frequency = _log_mean(cosines)[:, candidates.columns[:n_cosines]]
        evidence = np.hstack([by_frequency, _sharp_evidence(tests, candidates.harmonics)])
        log_mean = np.logaddexp.reduce(evidence + np.log(candidates.weights), axis=1)

        best = np.argmax(evidence + log_odds, axis=1)
        rows, columns = np.arange(len(best)), candidates.columns[best]
        likeliest = cosines[rows, :, :, columns].reshape(len(best), -1).argmax(axis=1)
        background, damping = np.divmod(likeliest, len(DAMPINGS))
        unexplained = 1 - tests.explained[rows, background, damping, columns]
        white = tests.white_variances[rows, background] * unexplained
        variances = white[:, None] * periodogram.ratios[background]
        p_values = -np.expm1(-P_VALUE_FACTOR * np.exp(-np.clip(log_mean, -50, 700)))
        parts.append((p_values, candidates.frequencies[best], DAMPINGS[damping], variances))
    return Search(*map(np.concatenate, zip(*parts, strict=True)))


def _sharp_evidence(tests: WaveTests, harmonics: Array) -> Array:
    """Test undamped waves of many `harmonics`, and give the log (wells, waves) of the mean 1/p."""
    shares = np.minimum(tests.explained[:, :, 0], LARGEST_HARMONIC_SHARE)
    # Harmonics are nearly orthogonal, so their R² add up, though perhaps to more than all.
    explained = np.minimum(shares @ harmonics, 0.9)
    # With an even number of terms, the tail of the F distribution is a finite series.
    counts = harmonics.sum(axis=0)
    power = np.maximum(tests.powers[:, :1, None] - counts + 1, 0)
    series = np.ones_like(explained)
    for order in range(int(counts.max(initial=1)) - 1, 0, -1):
        series = 1 + series * explained * ((order < counts) * (power + order - 1) / order)
    log_p = power * np.log(1 - explained) + np.log(series)
    return _log_mean((tests.log_weights[..., None] - log_p)[:, :, None])


def _log_mean(logs: Array) -> Array:
    """Sum exp(`logs`) over backgrounds, average it over dampings, and take the log."""
    n_wells, n_backgrounds, n_dampings, n_waves = logs.shape
    logs = logs.reshape(n_wells, n_backgrounds * n_dampings, n_waves)
    largest = logs.max(axis=1, keepdims=True)
    sums = np.exp(np.maximum(logs - largest, -50)).sum(axis=1)  # Underflow is slow.
    return largest[:, 0] + np.log(sums / n_dampings)


def _removal_terms(times: Array, search: Search, with_harmonic: Array) -> Array:
    """Give terms (wells, 6, bins) that remove each wave, though the grid has it only roughly."""
    times = times - times[0]
    rotation = np.exp(1j * tau * np.outer(search.frequency, times))
    wave = rotation * np.exp(-np.outer(search.damping, times))
    terms = np.stack([wave, wave * times / times[-1], wave * rotation * with_harmonic[:, None]], 1)
    return np.hstack([terms.real, terms.imag])
