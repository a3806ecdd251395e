"""Rows whose rhythm has a period outside the range. Part of such a wave passes for one inside."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from circakit.rhythms.detect.scan import alike, scan, wave_terms
from circakit.rhythms.model.nuisance import (
    NuisanceModel,
    excerpt_of_long_series,
    harmonic_terms,
    nuisance_models,
    trend_terms,
)
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design, peak_and_amplitude
from circakit.stats.linear import LinearModel

# Frequencies tried, for each that the span can resolve: at a first look, and at the second.
DENSITY, FINE_DENSITY = 5, 20
# The highest, as a multiple of the range's highest.
FASTEST = 4
# A wave outside must be this significant, for all the periods tried...
CLEAR_P = 0.002
# ...and lead every wave inside by this log likelihood, which one at the edge does 1 time in 200.
LEAD = 3.3
# A row with a wave this significant inside, besides, has two rhythms, and is left alone.
SECOND_P = 0.01
# Correlated noise has significant slow waves too, but none that holds this share of its variance.
LEAST_SHARE = 0.4


class OutOfRangeFit(NamedTuple):
    """Every row's p-value, corrected; and the wave of those outside the range, or NaN."""

    p_value: Array
    period: Array
    peak: Array
    amplitude: Array


class _Best(NamedTuple):
    likelihood: Array
    log_p: Array
    period: Array
    share: Array  # Of the variance that the background leaves.


def fit_out_of_range(
    model: LinearModel, times: Array, periods: PeriodRange, p_values: Array
) -> OutOfRangeFit:
    found = OutOfRangeFit(p_values.copy(), *np.full((3, len(p_values)), np.nan))
    early = excerpt_of_long_series(times, periods)
    model, times = model.samples(early), times[early]
    if not np.ptp(times) or not len(outer := _outside(times, periods, DENSITY)):
        return found
    terms, kinds = nuisance_models(times, periods)
    fast = len(harmonic_terms(times, periods))
    slow = [kind for kind in kinds if not (kind.places < fast).any()]
    clear = np.log(CLEAR_P / max(len(outer) / 2, 2))

    # A first look, on no background or the steepest line, leaves few rows for the full one.
    lines = [kind for kind in slow if len(kind.places) == 1]
    rows = np.flatnonzero(_best(model, times, outer, terms, slow[:1] + lines[-1:]).log_p < clear)
    if not rows.size:
        return found
    inner = np.append(periods.grid(times, FINE_DENSITY), [*periods, periods.cycle])
    out = _best(model.rows(rows), times, _outside(times, periods, FINE_DENSITY), terms, slow)
    lead = out.likelihood - _best(model.rows(rows), times, inner, terms, kinds).likelihood
    chosen = (out.log_p < clear) & ((lead > LEAD) | (p_values[rows] > SECOND_P))
    if not (rows := rows[chosen]).size:
        return found

    period, peak, amplitude, p_besides = _wave(model.rows(rows), times, periods, out.period[chosen])
    raised = np.maximum(p_values[rows], p_besides)
    # Less than a whole cycle is a trend, not a rhythm.
    noted = (raised > SECOND_P) & (period < 1.2 * np.ptp(times))
    noted &= out.share[chosen] > LEAST_SHARE
    found.p_value[rows] = np.where(noted | (lead[chosen] > LEAD), raised, p_values[rows])
    for column, own in zip(found[1:], (period, peak, amplitude), strict=True):
        column[rows[noted]] = own[noted]
    return found


def _outside(times: Array, periods: PeriodRange, density: int) -> Array:
    """Within a cycle or so, any period can mimic a skewed wave: only the harmonics are tried."""
    if not periods.repeats(times):
        orders = [order for order in (2, 3) if len(harmonic_terms(times, periods, (order,)))]
        return periods.cycle / np.array(orders)
    step = 1 / (density * np.ptp(times))
    nyquist = 1 / (2 * np.median(np.diff(np.unique(times))))
    highest = min(FASTEST / periods.shortest, nyquist + 1e-9)
    slower = np.arange(1 / periods.longest - step / 2, 0.5 / np.ptp(times), -step)
    faster = np.arange(highest, 1 / periods.shortest + step / 2, -step)
    return 1 / np.append(slower, faster)


def _best(
    model: LinearModel, times: Array, grid: Array, terms: Array, kinds: list[NuisanceModel]
) -> _Best:
    """Each row's likeliest period and background, with the wave's coefficients at their best."""
    best, waves = _Best(*np.full((4, len(model.values)), -np.inf)), wave_terms(times, grid)
    floor = 1e-11 * (model.values**2).sum(axis=1) + 1e-200
    half_df = np.maximum((model.weights > 0).sum(axis=1) - len(model.fixed) - 2, 0) / 2
    for rows in alike(model, len(waves), len(terms)):
        for kind, tests in zip(kinds, scan(model, rows, waves, terms, kinds), strict=True):
            top = tests.explained.argmax(axis=1)[:, None]
            explained = np.take_along_axis(tests.explained, top, axis=1)
            own = tests._replace(explained=explained, wave_log_det=np.zeros(1))
            likelihood, log_p = own.outcome(floor[rows][:, None], half_df[rows][:, None])
            likelihood += np.log(kind.prior)
            share = explained / (tests.without_wave + floor[rows][:, None])
            better = likelihood[:, 0] > best.likelihood[rows]
            for column, new in zip(best, (likelihood, log_p, grid[top], share), strict=True):
                column[rows[better]] = new[:, 0][better]
    return best


def _wave(
    model: LinearModel, times: Array, periods: PeriodRange, period: Array
) -> tuple[Array, ...]:
    """Each row's period, peak and amplitude outside, and the p-value of a wave inside besides."""
    centred = times - (times[0] + times[-1]) / 2
    model = replace(model, fixed=np.vstack([model.fixed, trend_terms(times, periods)[:1]]))
    wave = cosine_design(centred, period)
    peak, amplitude = peak_and_amplitude(model.fit(wave, 1e6).coefficients, period)
    peak += times[0] - centred[0]
    if not periods.repeats(times):
        return period, peak, amplitude, np.zeros(len(period))
    # The waves' growth with time takes up the grid's error in the period, and any damping.
    wave = np.hstack([wave, wave * centred / np.ptp(times)])
    inside = np.broadcast_to(cosine_design(times, periods.cycle), (len(wave), 2, len(times)))
    without, both = model.fit(wave), model.fit(np.hstack([wave, inside]))
    ratio = np.minimum(both.rss / np.maximum(without.rss, 1e-300), 1)
    steady, growing = (without.coefficients[:, ::2] + 1j * without.coefficients[:, 1::2]).T
    error = np.clip((growing / steady).imag / (2 * np.pi), -0.5 / DENSITY, 0.5 / DENSITY)
    refined = 1 / (1 / period - error / np.ptp(times))
    period = np.where((refined < periods.shortest) | (refined > periods.longest), refined, period)
    return period, peak, amplitude, ratio ** (np.maximum(both.df, 0) / 2)
