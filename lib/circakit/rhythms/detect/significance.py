"""p-values against "no rhythm with a period in the range", whatever else the row does."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from circakit.progress import track
from circakit.rhythms.model.noise import NoiseModel
from circakit.rhythms.model.nuisance import (
    NuisanceModel,
    harmonic_terms,
    nuisance_models,
    trend_terms,
)
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.scan import WaveTests, blocks_by_weights, scan, wave_terms
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import LinearModel, orthonormal_basis
from circakit.stats.mixtures import component_posteriors, fit_mixture_weights
from circakit.stats.variances import VariancePrior, fit_variance_prior

# Periods tested, for each cycle by which the ends of the range drift apart over the span.
PERIOD_DENSITY = 8
# Before the table is seen, a rhythm is as likely to keep the cycle as to run free in the range.
ENTRAINED_OR_FREE = np.array([0.5, 0.5])
# Within one cycle a skewed wave passes for one of another period, so the table cannot teach this.
WITHIN_A_CYCLE = np.array([0.7, 0.3])
# Rows on either side of this p-value teach the shares of the backgrounds, and of the periods.
TEACHING_P = 0.01
# With few degrees of freedom, some background fits white noise by chance, and shrinks its variance.
# Sidak's correction for 1 + this / df tests makes up for that; a prior for the variance needs less.
CHOICE_COST = 2.0
# More than `compare` allows, since a row of outlying variance is let off the prior.
MOST_PRIOR_DF = 50.0
# A Cauchy quantile is infinite at 0 and at 1.
SMALLEST_P, LARGEST_P = 1e-300, 1 - 1e-4


class Evidence(NamedTuple):
    """Each is backgrounds, by entrained or free, by rows."""

    log_likelihood: Array  # With the wave's coefficients free, so it does not favour a rhythm.
    cauchy: Array  # The periods' p-values, as Cauchy quantiles, which can be averaged.

    def p_values(self, shares: Array, period_shares: Array) -> Array:
        """Each background's p-value, weighted by how well it explains what the wave leaves."""
        each = np.arctan2(1, period_shares @ self.cauchy) / np.pi
        chances = component_posteriors(self.of_backgrounds(period_shares), shares)
        return np.clip((chances * each).sum(axis=0), SMALLEST_P, 1)

    def of_backgrounds(self, period_shares: Array) -> Array:
        entrained, free = (self.log_likelihood + np.log(period_shares)[:, None]).transpose(1, 0, 2)
        return np.logaddexp(entrained, free)


class Significance(NamedTuple):
    """The p-values, and two measures of how much the rows had in common."""

    p_value: Array
    prior_df: float
    free_running: float  # The share of rhythms that do not keep the cycle; 0 if it cannot be told.


def rhythm_p_values(learnt: NoiseModel, times: Array, periods: PeriodRange) -> Significance:
    terms, kinds = nuisance_models(times, periods, faint_harmonics=learnt.model.correlation is None)
    variances, df = _variances(learnt.typical, learnt.level, times, periods)
    prior, models = np.array([kind.prior for kind in kinds]), [learnt.model]
    if learnt.model.correlation is not None:
        # Rows differ in their noise, so each may still have none of the correlation.
        models.append(replace(learnt.model, correlation=None))
        correlated = min(learnt.correlated, 0.99)
        prior = np.outer([correlated, 1 - correlated], prior).ravel()
    parts = [_evidence(model, times, periods, terms, kinds, variances, df) for model in models]
    evidence = Evidence(*map(np.concatenate, zip(*parts, strict=True)))

    shares = prior = prior / prior.sum()
    period_shares = ENTRAINED_OR_FREE if periods.repeats(times) else WITHIN_A_CYCLE
    for _ in range(2):
        rhythmic = evidence.p_values(shares, period_shares) < TEACHING_P
        shares = fit_mixture_weights(evidence.of_backgrounds(period_shares)[:, ~rhythmic], prior)
        if periods.repeats(times):
            by_period = evidence.log_likelihood[:, :, rhythmic] + np.log(prior)[:, None, None]
            period_shares = fit_mixture_weights(np.logaddexp.reduce(by_period), ENTRAINED_OR_FREE)
    tries = 1 + CHOICE_COST * df / np.maximum(df + variances.df, 2) ** 2
    p = np.minimum(evidence.p_values(shares, period_shares), LARGEST_P)
    return Significance(
        np.where(p < LARGEST_P**2, -np.expm1(tries * np.log1p(-p)), 1),
        float(np.median(variances.df)),
        period_shares[1] * periods.repeats(times),
    )


def _variances(
    model: LinearModel, level: Array, times: Array, periods: PeriodRange
) -> tuple[VariancePrior, Array]:
    """The prior of each row's variance, and its degrees of freedom beside a wave."""
    wave = cosine_design(times, periods.cycle)
    fit = model.fit(wave)
    df = fit.df
    richer = np.vstack(
        [wave, trend_terms(times, periods)[:1], harmonic_terms(times, periods, (2,))]
    )
    if len(times) - len(model.fixed) - len(orthonormal_basis(richer)) >= 6:
        fit = model.fit(richer)
    exact = (fit.df < 1) | (fit.rss < 1e-12 * (model.values**2).sum(axis=1))
    variance, own_df = np.where(exact, 0, fit.variance), np.maximum(fit.df, 1)
    return fit_variance_prior(variance, own_df, level, MOST_PRIOR_DF).weaken_for_outliers(
        variance, own_df
    ), df


def _evidence(
    model: LinearModel,
    times: Array,
    periods: PeriodRange,
    terms: Array,
    kinds: list[NuisanceModel],
    prior: VariancePrior,
    df: Array,
) -> Evidence:
    grid = np.append(periods.cycle, periods.grid(times, PERIOD_DENSITY))
    waves = wave_terms(times, grid)
    # Rounding error about an exact fit must not be blown up into a signal.
    floor = prior.df * prior.variance + 1e-11 * (model.values**2).sum(axis=1) + 1e-200
    half_df = np.maximum(df + prior.df, 1e-9) / 2
    found = np.empty((2, len(kinds), 2, len(df)))
    for rows in track(blocks_by_weights(model, len(waves), len(terms)), "Testing rows"):
        for kind, tests in enumerate(scan(model, rows, waves, terms, kinds)):
            found[:, kind][:, :, rows] = _summed(
                tests, floor[rows][:, None], half_df[rows][:, None]
            )
    return Evidence(*found)


def _summed(tests: WaveTests, floor: Array, half_df: Array) -> Array:
    """The evidence at the cycle, which is the first period, and on average over the others."""
    likelihood, log_p = tests.likelihood_and_p(floor, half_df)
    cauchy = 1 / np.tan(np.pi * np.clip(np.exp(log_p), SMALLEST_P, LARGEST_P))
    top = likelihood[:, 1:].max(axis=1)
    free = top + np.log(np.exp(likelihood[:, 1:] - top[:, None]).mean(axis=1))
    return np.array([[likelihood[:, 0], free], [cauchy[:, 0], cauchy[:, 1:].mean(axis=1)]])
