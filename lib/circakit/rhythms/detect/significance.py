"""Each row's p-value against "no rhythm with a period in the range", whatever else the row does.

A row has a moderated F test for every period on a grid, under every explanation of the rest of it:
a nuisance model in independent noise, or a kind of shared noise. The periods are joined by the
Cauchy combination (Liu and Xie 2020), and the explanations by their posterior probabilities.
Such an average is not an exact test. Its level is measured, on simulated nulls and on shuffled real
studies, by the workflow's tables `detector_nulls` and `detector_shuffled`.
"""

from typing import NamedTuple

import numpy as np

from circakit.parallel import map_blocks
from circakit.rhythms.model.noise import NoiseModel
from circakit.rhythms.model.nuisance import NuisanceModels, no_nuisance
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.scan import blocks_by_weights, rounding_error, scan, wave_terms
from circakit.rhythms.model.settings import ModelSettings
from circakit.rhythms.model.shared_noise import null_weights, with_correlation
from circakit.stats.arrays import Array
from circakit.stats.linear import LinearModel
from circakit.stats.mixtures import component_posteriors, fit_mixture_weights
from circakit.stats.variances import VariancePrior

# Periods tested, for each cycle by which the ends of the range drift apart over the span.
PERIOD_DENSITY = 8
# The prior chances that a rhythm keeps the cycle itself, or runs free at any period in the range.
ENTRAINED_OR_FREE = np.array([0.7, 0.3])
# With few degrees of freedom, some nuisance model fits plain noise by chance, and so lowers its
# variance. Sidak's correction for 1 + this * df / (df + prior df) ** 2 tests makes up for that.
CHOICE_COST = 2.0
# A Cauchy quantile is infinite at 0 and at 1.
SMALLEST_P, LARGEST_P = 1e-300, 1 - 1e-4


class Significance(NamedTuple):
    """The p-values, and what the table showed of its rhythms' periods."""

    p_value: Array  # (rows,)
    free_running: float  # The share of rhythms that do not keep the cycle; 0 if it cannot be told.


class Evidence(NamedTuple):
    """Each is (explanations, 2, rows): at the cycle, and on average over the grid of periods."""

    log_likelihood: Array  # With the cosine's coefficients free, so it does not favour a rhythm.
    cauchy: Array  # The F tests' p-values as Cauchy quantiles, which can be averaged.


def rhythm_p_values(
    noise: NoiseModel,
    nuisance: NuisanceModels,
    times: Array,
    periods: PeriodRange,
    settings: ModelSettings,
) -> Significance:
    """Test a cosine in each row of `noise.model`."""
    # 1. Make an F test at every period, under every explanation of the rest of the row.
    grid = periods.grid(times, PERIOD_DENSITY) if settings.free_period else [periods.cycle]
    waves = wave_terms(times, np.append(periods.cycle, grid))
    evidence, priors = _test_every_explanation(noise, nuisance, waves)

    # 2. Join the periods. If the study is long enough, its clear rhythms show how many run free.
    period_shares, free_running = ENTRAINED_OR_FREE, 0.0
    if periods.repeats(times):
        period_shares = _fit_period_shares(evidence, priors)
        free_running = period_shares[1]
    p_by_explanation = _cauchy_p(period_shares @ evidence.cauchy)

    # 3. Average the explanations' p-values, by how well each fits what the cosine leaves.
    at_cycle, free = (evidence.log_likelihood + np.log(period_shares)[:, None]).swapaxes(0, 1)
    log_likelihood = np.logaddexp(at_cycle, free)
    priors = _fit_nuisance_shares(log_likelihood, priors, len(nuisance.models))
    posteriors = component_posteriors(log_likelihood, priors)
    p = np.clip((posteriors * p_by_explanation).sum(axis=0), SMALLEST_P, LARGEST_P)

    # 4. Correct for having had that choice. A prior on the variance makes it cost less.
    df = np.maximum(noise.model.residual_df - 2, 0)
    cost = CHOICE_COST if settings.choice_correction and settings.nuisance_terms else 0
    n_tests = 1 + cost * df / np.maximum(df + noise.prior.df, 2) ** 2
    corrected = -np.expm1(n_tests * np.log1p(-p))
    # A p-value within rounding of the clip is that of a row with nothing left to explain: it is 1.
    return Significance(np.where(p < LARGEST_P**2, corrected, 1), free_running)


def typical_period(model: LinearModel, times: Array, periods: PeriodRange) -> float:
    """Estimate the period that the table's rhythms have in common, by their posterior means.

    A culture may run free at 21 h. A cosine of the cycle would leave part of all its rhythms in the
    residuals, to be taken for noise. Within a cycle and a half, only the cycle can be assumed.
    """
    if not periods.repeats(times):
        return periods.cycle
    grid = np.append(periods.cycle, periods.grid(times, PERIOD_DENSITY))
    priors = np.append(ENTRAINED_OR_FREE[0], np.full(len(grid) - 1, ENTRAINED_OR_FREE[1]))
    priors[1:] /= len(grid) - 1
    waves, plain = wave_terms(times, grid), no_nuisance(len(times))
    floor, half_df = rounding_error(model), np.maximum(model.residual_df - 2, 0) / 2
    log_p = np.empty((len(grid), len(floor)))

    def fill_block(rows: Array) -> None:
        (tests,) = scan(model, rows, waves, plain)
        _, block_log_p = tests.likelihood_and_p(floor[rows][:, None], half_df[rows][:, None])
        log_p[:, rows] = block_log_p.swapaxes(0, 1)

    map_blocks(fill_block, blocks_by_weights(model, len(waves), 0))
    # For a given row, a period's profile likelihood is in proportion to 1 / p.
    row_periods = grid @ component_posteriors(-log_p, priors)
    weights = _rhythm_weights(np.exp(log_p.min(axis=0)))
    # One imaginary rhythm at the cycle decides for a table that has none.
    return float((weights @ row_periods + periods.cycle) / (weights.sum() + 1))


def _test_every_explanation(
    noise: NoiseModel, nuisance: NuisanceModels, waves: Array
) -> tuple[Evidence, Array]:
    """Give the evidence under the nuisance models, then under each shared noise; and the priors."""
    parts = [_evidence(noise.model, noise.prior, nuisance, waves)]
    for correlation, _, _, variance_ratio in noise.shared:
        model = with_correlation(noise.model, correlation)
        prior = noise.prior._replace(variance=noise.prior.variance * variance_ratio)
        log_likelihood, cauchy = _evidence(model, prior, no_nuisance(waves.shape[1]), waves)
        # The prior's scale is in its normalising constant too.
        parts.append(Evidence(log_likelihood + prior.df / 2 * np.log(variance_ratio), cauchy))
    shared = np.array([kind.probability for kind in noise.shared])
    priors = np.append((1 - shared.sum()) * nuisance.priors, shared)
    return Evidence(*map(np.concatenate, zip(*parts, strict=True))), priors


def _evidence(
    model: LinearModel, prior: VariancePrior, nuisance: NuisanceModels, waves: Array
) -> Evidence:
    """Scan the periods under each nuisance model. The first period in `waves` is the cycle."""
    prior_ss = prior.df * prior.variance + rounding_error(model)
    half_df = np.maximum(model.residual_df - 2 + prior.df, 1e-9) / 2
    evidence = Evidence(*np.empty((2, len(nuisance.models), 2, len(half_df))))

    def fill_block(rows: Array) -> None:
        block_ss, block_df = prior_ss[rows][:, None], half_df[rows][:, None]
        for index, tests in enumerate(scan(model, rows, waves, nuisance)):
            log_likelihood, log_p = tests.likelihood_and_p(block_ss, block_df)
            cauchy = 1 / np.tan(np.pi * np.clip(np.exp(log_p), SMALLEST_P, LARGEST_P))
            top = log_likelihood[:, 1:].max(axis=1)
            free = top + np.log(np.exp(log_likelihood[:, 1:] - top[:, None]).mean(axis=1))
            evidence.log_likelihood[index][:, rows] = log_likelihood[:, 0], free
            evidence.cauchy[index][:, rows] = cauchy[:, 0], cauchy[:, 1:].mean(axis=1)

    map_blocks(
        fill_block, blocks_by_weights(model, len(waves), len(nuisance.terms)), "Testing rows"
    )
    return evidence


def _fit_period_shares(evidence: Evidence, priors: Array) -> Array:
    """Estimate the shares of the rhythms that keep the cycle, and that run free."""
    top = evidence.log_likelihood.max(axis=(0, 1))
    likelihoods = np.tensordot(priors, np.exp(evidence.log_likelihood - top), axes=1)
    plain_p = _cauchy_p(ENTRAINED_OR_FREE @ evidence.cauchy[0])
    weights = _rhythm_weights(plain_p)
    return fit_mixture_weights(np.log(likelihoods + 1e-300), ENTRAINED_OR_FREE, weights)


def _fit_nuisance_shares(log_likelihood: Array, priors: Array, n_nuisance: int) -> Array:
    """Refit the nuisance models' priors to the table, in which most rows may drift, or none.

    `log_likelihood` is (explanations, rows). The chances of shared noise, which come last, stay.
    """
    total = priors[:n_nuisance].sum()
    every_row = np.ones(log_likelihood.shape[1])
    shares = fit_mixture_weights(
        log_likelihood[:n_nuisance], priors[:n_nuisance] / total, every_row
    )
    return np.append(total * shares, priors[n_nuisance:])


def _rhythm_weights(p_values: Array) -> Array:
    """Weight each row from 0 to 1, so that only clear rhythms have a say on the period."""
    return (1 - null_weights(p_values)) ** 4


def _cauchy_p(quantiles: Array) -> Array:
    return np.arctan2(1, quantiles) / np.pi
