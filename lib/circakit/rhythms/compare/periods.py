"""Each condition's own period, where two days of samples and a clear rhythm show it."""

from math import tau
from typing import NamedTuple

import numpy as np

from circakit.rhythms.compare.effects import Interval, reach
from circakit.rhythms.compare.hypotheses import coefficient, p_of_equal
from circakit.rhythms.compare.waves import FREQUENCY, ConditionModel, CosinorFit, drift_terms
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import orthonormal_basis, residualise
from circakit.stats.regression import regress

# The periods searched, as multiples of the stated one, and how finely.
SEARCHED, DENSITY = (2 / 3, 3 / 2), 16
# A fainter rhythm has no period to speak of: its best one is often a fit to the noise.
CLEAR_P = 1e-4


class OwnPeriods(NamedTuple):
    """NaN wherever a rhythm, or either of a pair of them, is not clear."""

    rows: Array  # The places of those in `waves`.
    waves: list[
        CosinorFit
    ]  # Their angles are those at the first time that all the conditions cover.
    periods: Array  # For each condition.
    changes: list[Interval]  # For each after the first, as are the p-values.
    p_values: Array
    start: float

    @property
    def p_value(self) -> Array:
        """Against the first condition's period in all the others, by Bonferroni."""
        tested = (~np.isnan(self.p_values)).sum(axis=0)
        return np.minimum(np.fmin.reduce(self.p_values) * tested, 1)


def own_periods(conditions: list[ConditionModel]) -> OwnPeriods | None:
    """None unless every condition's samples go well into a second cycle."""
    period = conditions[0].period
    if not all(PeriodRange(period, period).repeats(own.times) for own in conditions):
        return None
    best = np.array([_best_period(own) for own in conditions])
    clear, start = ~np.isnan(best), max(own.times[0] for own in conditions)
    rows = np.flatnonzero(clear[0] & clear[1:].any(axis=0))
    periods, waves = np.full(best.shape, np.nan), []
    p_values, margins = np.full((2, *best[1:].shape), np.nan)
    if rows.size:
        tried = np.where(clear, best, period)[:, rows]
        waves = [
            _fit(own.rows(rows), each, start) for own, each in zip(conditions, tried, strict=True)
        ]
        speeds = [coefficient(wave, FREQUENCY) for wave in waves]
        periods[:, rows] = np.where(clear[:, rows], [tau / own.value for own in speeds], np.nan)
        # The ends of the search are no estimates, and nor is a step that leaves it.
        periods[(periods < period * SEARCHED[0]) | (periods > period * SEARCHED[1])] = np.nan
        for other in range(1, len(waves)):
            pair, measures = [waves[0], waves[other]], [speeds[0], speeds[other]]
            p_values[other - 1, rows] = p_of_equal(pair, measures)
            margins[other - 1, rows] = reach(pair, measures)
    gaps, margins = periods[1:] - periods[0], margins * periods[1:] * periods[0] / tau
    changes = list(map(Interval, gaps, gaps - margins, gaps + margins))
    p_values[np.isnan(gaps)] = np.nan
    return OwnPeriods(rows, waves, periods, changes, p_values, start)


def _best_period(series: ConditionModel) -> Array:
    """On a grid, by plain least squares."""
    times, model = series.times, series.model
    fixed = np.vstack([model.fixed, drift_terms(times, series.period)])
    values, taken = (
        model.filled(cosine_design(times, series.period)),
        len(orthonormal_basis(fixed)) + 3,
    )
    if series.subjects:
        values = series.subjects.centred(values, np.ones(len(times)))
        taken += len(np.unique(series.subjects.numbers)) - 1
    values = residualise(values, fixed)
    grid = PeriodRange(*(series.period * ratio for ratio in SEARCHED)).grid(times, DENSITY)
    bases = (orthonormal_basis(residualise(cosine_design(times, period), fixed)) for period in grid)
    explained = np.array([((values @ basis.T) ** 2).sum(axis=1) for basis in bases])
    total, df = (values**2).sum(axis=1), (model.weights > 0).sum(axis=1) - taken
    clear = total - explained.max(axis=0) < total * CLEAR_P ** (2 / np.maximum(df, 1))
    return np.where(
        clear & (df > 1) & (total > series.floor), grid[explained.argmax(axis=0)], np.nan
    )


def _fit(series: ConditionModel, periods: Array, start: float) -> CosinorFit:
    """One Gauss-Newton step from `periods`, so that the errors allow for an unknown period."""
    since, model = series.times - start, series.model
    angles = tau * (start / series.period + since / periods[:, None])
    waves = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    line = np.broadcast_to(since, (len(periods), 1, len(since)))
    rough = regress(model.values, np.hstack([waves, line]), weights=model.weights).coefficients
    tangent = since * (rough[:, 1:2] * waves[:, 0] - rough[:, :1] * waves[:, 1])
    size = np.hypot(*rough[:, :2].T) + 1e-100
    wave = series.fit(np.hstack([waves, (tangent / size[:, None])[:, None]]))
    scale = np.column_stack([np.ones((len(size), FREQUENCY)), 1 / size])
    coefficients, pulls = wave.coefficients * scale, wave.pulls
    coefficients[:, FREQUENCY] += tau / periods
    return wave._replace(
        coefficients=coefficients,
        covariance=wave.covariance * scale[:, None] * scale[:, :, None],
        pulls=pulls and pulls._replace(errors=pulls.errors * scale[:, :, None]),
    )
