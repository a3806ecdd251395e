"""Noise that samples share: replicates of one hour, or neighbours in time.

Such noise makes the time points differ by more than their replicates suggest, so that it passes for
a rhythm. One row can hardly show it, but the rows of a table can together. No single answer is
chosen: each candidate on a fixed grid gets its posterior probability, so the result moves smoothly
as the evidence grows.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import expit, fdtrc, softmax

from circakit.parallel import map_blocks
from circakit.rhythms.model.nuisance import NuisanceModels, excerpt_of_long_series
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.scan import blocks_by_weights, residual_sums, rounding_error
from circakit.stats.arrays import Array
from circakit.stats.correlation import Correlation
from circakit.stats.linear import LinearModel
from circakit.stats.mixtures import component_posteriors, fit_mixture_weights
from circakit.stats.variances import VariancePrior

# The variance of the shared noise over that of a sample's own: from faint, to technical replicates.
SHARED_TO_OWN_RATIOS = np.geomspace(1 / 4, 65536, 12)
# The evidence is interpolated at this many points for each of those, as it is costly to work out.
SUBDIVISIONS = 7
# The share of the rows that may have it. The rest have independent noise, or nuisance terms.
ROW_SHARES = np.array([0.1, 0.5, 0.99])
# In steps between times, the shortest memory is that of AR(1) with a coefficient of 0.5.
MEMORIES = 4.0 ** np.arange(6) / np.log(2)
NO_MEMORY_H = 1e-9
# A row with this p-value counts as half a row, since a real rhythm's shape looks like shared noise.
HALF_WEIGHT_P = 0.05
# Rows are not independent, so however many there are, they count for no more than this.
MOST_EFFECTIVE_ROWS = 1000
# Every candidate's probability is lowered by this much, so that hopeless ones cost no time.
NEGLIGIBLE = 1e-3


class SharedNoise(NamedTuple):
    """One kind of shared noise, and how likely a row of this table is to have it."""

    correlation: Correlation
    probability: float  # Before the row's own values are seen.
    share_of_rows: float  # The mean over the rows, once each one's values are seen.
    variance_ratio: float  # A row's total variance under it, over that in independent noise.


class Candidates(NamedTuple):
    """The kinds of shared noise that a design could show."""

    correlations: list[Correlation]  # For each kind in turn, one for each of SHARED_TO_OWN_RATIOS.
    excerpt: Array  # The samples that they are weighed on: all, unless the series is long.


def candidate_correlations(
    times: Array, periods: PeriodRange, series: Array, subjects: Array | None = None
) -> Candidates:
    """List the kinds of shared noise that this design could show. Arrays are (samples,).

    Replicates may share noise within their hour and `series`. It may also fade over time, but only
    within a subject, or from a cycle and a half: inside one cycle, that is just a waveform.
    """
    step = np.median(np.diff(np.unique(times)))
    memories = [hours for hours in MEMORIES * step if hours < max(np.ptp(times) / 8, 2 * step)]
    kinds = []
    if np.unique([times, series], axis=1).shape[1] < len(times):
        kinds.append((series, NO_MEMORY_H))
    if periods.repeats(times):
        kinds += [(series, memory) for memory in memories]
    if subjects is not None:
        kinds += [(subjects, memory) for memory in memories]
    correlations = [
        Correlation(times, labels, ratio / (1 + ratio), memory)
        for labels, memory in kinds
        for ratio in SHARED_TO_OWN_RATIOS
    ]
    return Candidates(correlations, excerpt_of_long_series(times, periods))


def weigh_shared_noise(
    model: LinearModel,
    signal: Array,
    variance: Array,
    prior: VariancePrior,
    nuisance: NuisanceModels,
    candidates: Candidates,
) -> list[SharedNoise]:
    """Give the candidates that the table makes plausible, each with its posterior probability.

    `signal` (terms, samples) is what will be tested. It is fitted freely, so only what it leaves
    is evidence. Before the table is seen, there is an even chance that no row has shared noise.
    `variance` (rows,) holds the estimates that `prior` was fitted to.
    """
    correlations, excerpt = candidates
    if not correlations:
        return []
    model, signal = model.samples(excerpt), signal[:, excerpt]
    nuisance = nuisance._replace(terms=nuisance.terms[:, excerpt])

    # 1. Fit each row in independent noise, under each nuisance model.
    with_signal = replace(model, fixed=np.vstack([model.fixed, signal]))
    rss, log_det = residual_sums(with_signal, nuisance)
    df = with_signal.residual_df
    floor = rounding_error(model)

    def log_likelihood(rss: Array, log_det: Array, variance_ratio: float = 1.0) -> Array:
        """Give the restricted likelihood, with the variance integrated over its prior."""
        squares = rss + prior.df * prior.variance * variance_ratio + floor
        return (prior.df * np.log(variance_ratio) - (df + prior.df) * np.log(squares) - log_det) / 2

    # 2. Let each row count in so far as it seems to have no signal.
    prior_ss = prior.df * prior.variance + floor
    explained = np.maximum(residual_sums(model)[0][0] - rss[0], 0)
    total_df = np.maximum(df + prior.df, 1e-9)
    p = fdtrc(len(signal), total_df, explained / len(signal) / (rss[0] + prior_ss) * total_df)
    weights = np.where(variance > 0, null_weights(p), 0)
    weights /= 1 + weights.sum() / MOST_EFFECTIVE_ROWS

    # 3. Find each row's likelihood without shared noise, as a mixture of the nuisance models...
    by_nuisance = log_likelihood(rss, log_det)
    shares = fit_mixture_weights(by_nuisance, nuisance.priors, weights)
    top = by_nuisance.max(axis=0)
    independent = top + np.log(shares @ np.exp(by_nuisance - top))

    # 4. ...and with each candidate.
    blocks = list(blocks_by_weights(with_signal, n_waves=0, n_terms=0))

    def likelihood_and_variance_ratio(whole: Correlation) -> tuple[Array, float]:
        correlation = replace(whole, times=whole.times[excerpt], series=whole.series[excerpt])
        correlated = with_correlation(with_signal, correlation)
        (shared_rss,), (shared_log_det,) = residual_sums(correlated, blocks=blocks)
        log_ratios = np.log((shared_rss / np.maximum(df, 1) + floor) / (variance + floor))
        variance_ratio = np.exp(np.average(log_ratios, weights=weights + 1e-300))
        gain = log_likelihood(shared_rss, shared_log_det, variance_ratio) - independent
        return np.exp(np.minimum(gain, 500)), variance_ratio

    ratios = map_blocks(likelihood_and_variance_ratio, correlations)
    likelihood_ratios, variance_ratios = map(np.array, zip(*ratios, strict=True))
    return _posterior(correlations, likelihood_ratios, weights, variance_ratios)


def _posterior(
    candidates: list[Correlation], likelihood_ratios: Array, weights: Array, variance_ratios: Array
) -> list[SharedNoise]:
    """Apply Bayes' rule to the `likelihood_ratios` (candidates, rows) against no shared noise.

    A large table pins the size of the shared noise more finely than the grid does. So a candidate
    stands for the sizes nearest to it, and takes their posterior mean.
    """
    # The table's evidence is for some share of its rows having a candidate.
    log_evidence = np.column_stack(
        [np.log1p(share * (likelihood_ratios - 1)) @ weights for share in ROW_SHARES]
    )
    grid = np.log(SHARED_TO_OWN_RATIOS)
    fine = np.linspace(grid[0], grid[-1], len(grid) * SUBDIVISIONS)
    by_kind = log_evidence.reshape(-1, len(grid), len(ROW_SHARES))
    log_odds = CubicSpline(grid, by_kind, axis=1)(fine).ravel()
    # The entry that is appended is for no shared noise, which has half of the prior.
    posterior = softmax(np.append(log_odds - np.log(len(log_odds)), 0))[:-1]
    chances = posterior.reshape(len(candidates), SUBDIVISIONS, len(ROW_SHARES)) @ ROW_SHARES

    probabilities = np.maximum(chances.sum(axis=1) - NEGLIGIBLE, 0)
    shares_of_rows = _shares_of_rows(probabilities, likelihood_ratios)

    shared = []
    for index in np.flatnonzero(probabilities):
        kind, size = divmod(index, len(grid))
        log_ratio = np.average(fine.reshape(len(grid), -1)[size], weights=chances[index])
        total_variance = CubicSpline(grid, np.log(variance_ratios.reshape(-1, len(grid))[kind]))
        shared.append(
            SharedNoise(
                correlation=replace(candidates[index], share=expit(log_ratio)),
                probability=probabilities[index],
                share_of_rows=shares_of_rows[index],
                variance_ratio=np.exp(total_variance(log_ratio)),
            )
        )
    return shared


def _shares_of_rows(probabilities: Array, likelihood_ratios: Array) -> Array:
    """Estimate how many of all the rows, signal or not, have each of the plausible candidates."""
    plausible = probabilities > 0
    logs = np.log(
        np.vstack([likelihood_ratios[plausible], np.ones(likelihood_ratios.shape[1])]) + 1e-300
    )
    prior = np.append(probabilities[plausible], 1 - probabilities.sum())
    fitted = fit_mixture_weights(logs, prior, np.ones(logs.shape[1]))
    shares = np.zeros(len(probabilities))
    shares[plausible] = component_posteriors(logs, fitted).mean(axis=1)[:-1]
    return shares


def with_correlation(model: LinearModel, correlation: Correlation | None) -> LinearModel:
    """Give a model shared noise. Its latent factors keep their size beside the samples' own."""
    if correlation is None:
        return model
    factors = model.random * np.sqrt(1 - correlation.share)
    return replace(model, correlation=correlation, random=factors)


def null_weights(p_values: Array) -> Array:
    """Weight each row from 0, for a clear signal, to nearly 1, for no sign of one."""
    return p_values / (p_values + HALF_WEIGHT_P)


def average_correlation(shared: list[SharedNoise]) -> Correlation | None:
    """Give one correlation that stands for them all, where a step can take only one.

    The share of the variance that is a sample's own is averaged on a log scale.
    """
    parts = np.array([-kind.share_of_rows * np.log1p(-kind.correlation.share) for kind in shared])
    if not parts.any():
        return None
    memory = np.average([kind.correlation.memory for kind in shared], weights=parts)
    likeliest = shared[parts.argmax()].correlation
    return replace(likeliest, share=-np.expm1(-parts.sum()), memory=memory)
