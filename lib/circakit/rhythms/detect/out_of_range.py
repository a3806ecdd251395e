"""Rows whose rhythm has a period outside the range.

Over a short span, part of such a wave passes for a rhythm inside the range. So where a period
outside fits a row clearly better, the row is tested again with that wave in the model, and keeps
the larger of its two p-values. That second test is of the cycle alone, in independent noise.
Within a cycle and a half only the harmonics are sought. The first test has allowed for those, so
such a row gets a note and keeps its p-value.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from circakit.parallel import map_blocks
from circakit.rhythms.model.nuisance import (
    NuisanceModels,
    excerpt_of_long_series,
    harmonic_terms,
    nuisance_models,
    trend_terms,
)
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.scan import blocks_by_weights, rounding_error, scan, wave_terms
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design, peak_and_amplitude
from circakit.stats.linear import LinearModel

# Frequencies tried, for each that the span can resolve: in the screen, and in the full search.
SCREEN_DENSITY, SEARCH_DENSITY = 5, 20
# The highest frequency tried, as a multiple of the range's highest.
FASTEST = 4
# A wave outside must be this significant, after correcting for the periods tried...
OUTSIDE_WAVE_P = 0.002
# ...and lead every wave inside by this log likelihood, which one at the edge does 1 time in 200.
LEAD = 3.3
# A row that also has a wave this significant inside has two rhythms, and gets no note.
SECOND_WAVE_P = 0.01
# Correlated noise has significant slow waves too, but none that holds this share of its variance.
LEAST_EXPLAINED = 0.4


class OutOfRangeFit(NamedTuple):
    """Every row's corrected p-value, and its wave outside the range, or NaN. Each is (rows,)."""

    p_value: Array
    period: Array
    peak: Array
    amplitude: Array


class _BestPeriod(NamedTuple):
    log_likelihood: Array
    log_p: Array
    period: Array
    explained: Array  # The wave's share of the variance that the nuisance terms leave.


def none_out_of_range(p_values: Array) -> OutOfRangeFit:
    """Give the outcome in which no row has a wave outside the range."""
    return OutOfRangeFit(p_values.copy(), *np.full((3, len(p_values)), np.nan))


def fit_out_of_range(
    model: LinearModel, times: Array, periods: PeriodRange, p_values: Array
) -> OutOfRangeFit:
    """Find the rows with a clear wave outside the range, and correct their `p_values` (rows,)."""
    result = none_out_of_range(p_values)
    excerpt = excerpt_of_long_series(times, periods)
    model, times = model.samples(excerpt), times[excerpt]
    if not np.ptp(times) or not len(screened := _periods_outside(times, periods, SCREEN_DENSITY)):
        return result
    nuisance = nuisance_models(times, periods)
    # The harmonics are among the waves sought here, so they cannot be nuisance terms too.
    n_harmonics = len(harmonic_terms(times, periods))
    slow_models = [kind for kind in nuisance.models if not (kind.terms < n_harmonics).any()]
    slow = nuisance._replace(models=slow_models)
    clear_log_p = np.log(OUTSIDE_WAVE_P / max(len(screened) / 2, 2))

    # 1. Screen all rows cheaply: with no nuisance terms, or with just the freest straight line.
    lines = [kind for kind in slow_models if len(kind.terms) == 1]
    screen = _best_period(
        model, times, screened, slow._replace(models=slow_models[:1] + lines[-1:])
    )
    rows = np.flatnonzero(screen.log_p < clear_log_p)
    if not rows.size:
        return result

    # 2. For the rows that pass, set the best period outside against the best one inside.
    periods_outside = _periods_outside(times, periods, SEARCH_DENSITY)
    periods_inside = np.append(periods.grid(times, SEARCH_DENSITY), [*periods, periods.cycle])
    outside = _best_period(model.rows(rows), times, periods_outside, slow)
    inside = _best_period(model.rows(rows), times, periods_inside, nuisance)
    leads = outside.log_likelihood - inside.log_likelihood > LEAD
    chosen = (outside.log_p < clear_log_p) & (leads | (p_values[rows] > SECOND_WAVE_P))
    rows = rows[chosen]
    if not rows.size:
        return result

    # 3. Test those rows again, with the wave outside in the model.
    refit = _fit_outside_wave(model.rows(rows), times, periods, outside.period[chosen])
    raised = np.maximum(p_values[rows], refit.p_value)
    whole_cycle = refit.period < 1.2 * np.ptp(times)  # Less than that is a trend, not a rhythm.
    noted = (raised > SECOND_WAVE_P) & whole_cycle & (outside.explained[chosen] > LEAST_EXPLAINED)
    # A wave outside that neither leads clearly nor earns a note may be correlated noise.
    result.p_value[rows] = np.where(noted | leads[chosen], raised, p_values[rows])
    result.period[rows[noted]] = refit.period[noted]
    result.peak[rows[noted]] = refit.peak[noted]
    result.amplitude[rows[noted]] = refit.amplitude[noted]
    return result


def _periods_outside(times: Array, periods: PeriodRange, density: int) -> Array:
    """List the periods to try outside the range.

    Within a cycle and a half any period can mimic a skewed wave, so only the harmonics are tried.
    """
    if not periods.repeats(times):
        orders = [order for order in (2, 3) if len(harmonic_terms(times, periods, (order,)))]
        return periods.cycle / np.array(orders)
    step = 1 / (density * np.ptp(times))
    nyquist = 1 / (2 * np.median(np.diff(np.unique(times))))
    highest = min(FASTEST / periods.shortest, nyquist + 1e-9)
    slower = np.arange(1 / periods.longest - step / 2, 0.5 / np.ptp(times), -step)
    faster = np.arange(highest, 1 / periods.shortest + step / 2, -step)
    return 1 / np.append(slower, faster)


def _best_period(
    model: LinearModel, times: Array, grid: Array, nuisance: NuisanceModels
) -> _BestPeriod:
    """Find each row's likeliest pair of a period in `grid` and a nuisance model."""
    best = _BestPeriod(*np.full((4, len(model.values)), -np.inf))
    waves = wave_terms(times, grid)
    rounding = rounding_error(model)
    half_df = np.maximum((model.weights > 0).sum(axis=1) - len(model.fixed) - 2, 0) / 2

    def fill_block(rows: Array) -> None:
        floor = rounding[rows][:, None]
        scanned = scan(model, rows, waves, nuisance)
        for kind, tests in zip(nuisance.models, scanned, strict=True):
            top = tests.explained.argmax(axis=1)[:, None]
            explained = np.take_along_axis(tests.explained, top, axis=1)
            # Without the wave's determinant, its coefficients are at their best, not averaged over.
            at_top = tests._replace(explained=explained, wave_log_det=np.zeros(1))
            log_likelihood, log_p = at_top.likelihood_and_p(floor, half_df[rows][:, None])
            log_likelihood += np.log(kind.prior)
            candidate = (log_likelihood, log_p, grid[top], explained / (tests.null_rss + floor))
            better = log_likelihood[:, 0] > best.log_likelihood[rows]
            for column, new in zip(best, candidate, strict=True):
                column[rows[better]] = new[:, 0][better]

    map_blocks(fill_block, blocks_by_weights(model, len(waves), len(nuisance.terms)))
    return best


def _fit_outside_wave(
    model: LinearModel, times: Array, periods: PeriodRange, period: Array
) -> OutOfRangeFit:
    """Fit each row's wave at its `period` (rows,), and F-test a cosine of the cycle beside it."""
    centred = times - (times[0] + times[-1]) / 2
    model = replace(model, fixed=np.vstack([model.fixed, trend_terms(times, periods)[:1]]))
    wave = cosine_design(centred, period)
    peak, amplitude = peak_and_amplitude(model.fit(wave, 1e6).coefficients, period)
    peak += times[0] - centred[0]
    if not periods.repeats(times):
        # The harmonics were nuisance terms in the first test, whose p-value therefore stands.
        return OutOfRangeFit(np.zeros(len(period)), period, peak, amplitude)

    # Letting the wave grow with time takes up the grid's error in the period, and any damping.
    wave = np.hstack([wave, wave * centred / np.ptp(times)])
    inside = np.broadcast_to(cosine_design(times, periods.cycle), (len(wave), 2, len(times)))
    without, both = model.fit(wave), model.fit(np.hstack([wave, inside]))
    rss_ratio = np.minimum(both.rss / np.maximum(without.rss, 1e-300), 1)
    p_value = rss_ratio ** (np.maximum(both.df, 0) / 2)

    # Growth at right angles to the wave is a drift of phase, which corrects the frequency.
    steady, growing = (without.coefficients[:, ::2] + 1j * without.coefficients[:, 1::2]).T
    half_step = 0.5 / SCREEN_DENSITY
    cycles_lost = np.clip((growing / steady).imag / (2 * np.pi), -half_step, half_step)
    refined = 1 / (1 / period - cycles_lost / np.ptp(times))
    still_outside = (refined < periods.shortest) | (refined > periods.longest)
    return OutOfRangeFit(p_value, np.where(still_outside, refined, period), peak, amplitude)
