"""Each condition's own period, where a cycle and a half of samples and a clear rhythm show it."""

from itertools import combinations
from math import tau
from typing import NamedTuple

import numpy as np

from circakit.rhythms.compare.condition_model import ConditionModel, drift_terms
from circakit.rhythms.compare.cosinor_fit import FREQUENCY, CosinorFit
from circakit.rhythms.compare.effects import Interval
from circakit.rhythms.compare.significance import equal_quantity_p_values, margin_of_error
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import orthonormal_basis, residualise
from circakit.stats.regression import regress

# The periods searched, as multiples of the stated one, and how finely (see `PeriodRange.grid`).
SHORTEST_MULTIPLE, LONGEST_MULTIPLE = 2 / 3, 3 / 2
FREE_PERIOD_DENSITY = 16
# A fainter rhythm has no period to speak of: its best one is often a fit to the noise.
HAS_PERIOD_P = 1e-4


class FreePeriods(NamedTuple):
    """The conditions' own periods, and their changes. NaN marks a rhythm that is not clear."""

    periods: Array  # (conditions, rows) In hours.
    p_value: Array  # (rows,) Against one period in all the conditions, by Bonferroni over pairs.
    changes: list[Interval]  # For each later condition, less the reference.
    pairwise_p_values: Array  # (conditions - 1, rows) Against the reference's period.
    fitted_rows: Array  # The positions of the rows that are clear in two conditions or more.
    fits: list[CosinorFit]  # For each condition, of those rows only.
    start: float  # The first time that all the conditions cover. The fits' angles are phases then.


def fit_free_periods(models: list[ConditionModel]) -> FreePeriods | None:
    """Estimate each row's period in each condition, and test the differences.

    Returns None unless every condition's samples span a cycle and a half.
    """
    stated = models[0].period
    if not all(PeriodRange(stated, stated).repeats(model.times) for model in models):
        return None
    searched = PeriodRange(stated * SHORTEST_MULTIPLE, stated * LONGEST_MULTIPLE)
    start = max(model.times[0] for model in models)

    grid_periods = np.array([_search_grid(model, searched) for model in models])
    clear = ~np.isnan(grid_periods)
    rows = np.flatnonzero(clear.sum(axis=0) > 1)

    fits = []
    periods = np.full(grid_periods.shape, np.nan)
    # Every pair is tested, so that the choice of reference moves no p-value. Its pairs come first.
    pairs = list(combinations(range(len(models)), 2))
    p_values, frequency_margins = np.full((2, len(pairs), len(periods[0])), np.nan)
    if rows.size:
        first_guesses = np.where(clear, grid_periods, stated)[:, rows]
        fits = [
            _refine_period(model.rows(rows), guess, start)
            for model, guess in zip(models, first_guesses, strict=True)
        ]
        frequencies = np.array([fit.coefficients[:, FREQUENCY] for fit in fits])
        periods[:, rows] = np.where(clear[:, rows], tau / frequencies, np.nan)
        # A step that leaves the range searched is no estimate.
        periods[(periods < searched.shortest) | (periods > searched.longest)] = np.nan
        for index, (first, second) in enumerate(pairs):
            pair = [fits[first], fits[second]]
            quantities = [fit.coefficient(FREQUENCY) for fit in pair]
            p_values[index, rows] = equal_quantity_p_values(pair, quantities)
            frequency_margins[index, rows] = margin_of_error(pair, quantities)
            p_values[index, np.isnan(periods[first] + periods[second])] = np.nan
    n_tested = (~np.isnan(p_values)).sum(axis=0)
    p_value = np.minimum(np.fmin.reduce(p_values) * n_tested, 1)

    with_reference = slice(len(models) - 1)
    differences = periods[1:] - periods[0]
    # Two periods differ by the difference of their frequencies, times their product over 2 pi.
    margins = frequency_margins[with_reference] * periods[1:] * periods[0] / tau
    changes = [
        Interval(difference, difference - margin, difference + margin)
        for difference, margin in zip(differences, margins, strict=True)
    ]
    return FreePeriods(periods, p_value, changes, p_values[with_reference], rows, fits, start)


def _search_grid(model: ConditionModel, searched: PeriodRange) -> Array:
    """Find each row's best period on a grid, by unweighted least squares; NaN if none is clear."""
    times, linear = model.times, model.linear
    fixed = np.vstack([linear.fixed, drift_terms(times, model.period)])
    values = linear.impute(cosine_design(times, model.period))
    n_parameters = len(orthonormal_basis(fixed)) + 3  # With a cosine, a sine and the period.
    if model.subjects is not None:
        values = model.subjects.centre(values, np.ones(len(times)))
        n_parameters += len(np.unique(model.subjects.labels)) - 1
    values = residualise(values, fixed)

    grid = searched.grid(times, FREE_PERIOD_DENSITY)
    explained = np.empty((len(grid), len(values)))
    for index, period in enumerate(grid):
        basis = orthonormal_basis(residualise(cosine_design(times, period), fixed))
        explained[index] = ((values @ basis.T) ** 2).sum(axis=1)

    total = (values**2).sum(axis=1)
    df = (linear.weights > 0).sum(axis=1) - n_parameters
    # The F test of two terms has p = (residual / total) ** (df / 2).
    clear = total - explained.max(axis=0) < total * HAS_PERIOD_P ** (2 / np.maximum(df, 1))
    clear &= (df > 1) & (total > model.least_variance)
    return np.where(clear, grid[explained.argmax(axis=0)], np.nan)


def _refine_period(model: ConditionModel, periods: Array, start: float) -> CosinorFit:
    """Take one Gauss-Newton step from `periods` (rows,), with the frequency as a fourth term.

    The errors of the other terms then allow for the period being unknown.
    """
    elapsed = model.times - start
    angles = tau * (start / model.period + elapsed / periods[:, None])
    cosine, sine = np.cos(angles), np.sin(angles)

    # A first fit gives the curve a cos + b sin, and so its derivative in the frequency.
    terms = np.stack([cosine, sine, np.broadcast_to(elapsed, angles.shape)], axis=1)
    first_fit = regress(model.linear.values, terms, weights=model.linear.weights)
    a, b = first_fit.coefficients[:, :1], first_fit.coefficients[:, 1:2]
    derivative = elapsed * (b * cosine - a * sine)

    # The derivative's coefficient is the step. It is fitted for an amplitude of 1, and scaled back.
    amplitude = np.hypot(a, b) + 1e-100
    fit = model.fit(np.stack([cosine, sine, derivative / amplitude], axis=1))
    scale = np.hstack([np.ones((len(periods), FREQUENCY)), 1 / amplitude])
    coefficients = fit.coefficients * scale
    coefficients[:, FREQUENCY] += tau / periods
    influence = fit.influence
    if influence is not None:
        influence = influence._replace(errors=influence.errors * scale[:, :, None])
    return fit._replace(
        coefficients=coefficients,
        covariance=fit.covariance * scale[:, None] * scale[:, :, None],
        influence=influence,
    )
