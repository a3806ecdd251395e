"""Noise that samples share: replicates of one hour, or neighbours in time.

Such noise makes the time points differ by more than their replicates suggest, so that it passes for
a rhythm. One row can hardly show it, but the rows of a table can together. No single answer is
chosen: each candidate on a fixed grid gets its posterior probability, so the result moves smoothly
as the evidence grows.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, softmax

from circakit.rhythms.model.nuisance import NuisanceModels
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.scan import residual_sums, rounding_error
from circakit.stats.arrays import Array
from circakit.stats.correlation import Correlation
from circakit.stats.linear import LinearModel
from circakit.stats.mixtures import fit_mixture_weights
from circakit.stats.variances import VariancePrior

# The variance of the shared noise over that of a sample's own: from faint, to technical replicates.
VARIANCE_RATIOS = np.geomspace(1 / 4, 65536, 14)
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
    probability: float
    variance_ratio: float  # A row's total variance under it, over that in independent noise.


def candidate_correlations(
    times: Array, periods: PeriodRange, series: Array, subjects: Array | None = None
) -> list[Correlation]:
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
    return [
        Correlation(times, labels, ratio / (1 + ratio), memory)
        for labels, memory in kinds
        for ratio in VARIANCE_RATIOS
    ]


def weigh_shared_noise(
    model: LinearModel,
    signal: Array,
    prior: VariancePrior,
    nuisance: NuisanceModels,
    candidates: list[Correlation],
) -> list[SharedNoise]:
    """Give the candidates that the table makes plausible, each with its posterior probability.

    `signal` (terms, samples) is what will be tested. It is fitted freely, so only what it leaves
    is evidence. Before the table is seen, there is an even chance that no row has shared noise.
    """
    if not candidates:
        return []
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
    weights = np.where(rss[0] > floor, null_weights(p), 0)
    weights /= 1 + weights.sum() / MOST_EFFECTIVE_ROWS

    # 3. Find each row's likelihood without shared noise, as a mixture of the nuisance models...
    by_nuisance = log_likelihood(rss, log_det)
    shares = fit_mixture_weights(by_nuisance, nuisance.priors, weights)
    top = by_nuisance.max(axis=0)
    independent = top + np.log(shares @ np.exp(by_nuisance - top))

    # 4. ...and with each candidate. The table's evidence is for some share of its rows having it.
    log_evidence, variance_ratios = [], []
    for correlation in candidates:
        (shared_rss,), (shared_log_det,) = residual_sums(with_correlation(with_signal, correlation))
        log_ratios = np.log((shared_rss + floor) / (rss[0] + floor))
        variance_ratios.append(np.exp(np.average(log_ratios, weights=weights + 1e-300)))
        gain = log_likelihood(shared_rss, shared_log_det, variance_ratios[-1]) - independent
        odds = np.exp(np.minimum(gain, 500))
        log_evidence.append(np.log1p(ROW_SHARES[:, None] * (odds - 1)) @ weights)

    # 5. Apply Bayes' rule. The last entry is for no shared noise.
    log_odds = np.ravel(log_evidence) - np.log(np.size(log_evidence))
    posterior = softmax(np.append(log_odds, 0))[:-1].reshape(len(candidates), len(ROW_SHARES))
    probabilities = posterior @ ROW_SHARES - NEGLIGIBLE
    kinds = map(SharedNoise, candidates, probabilities, variance_ratios)
    return [kind for kind in kinds if kind.probability > 0]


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
    if not shared:
        return None
    parts = np.array([-kind.probability * np.log1p(-kind.correlation.share) for kind in shared])
    memory = np.average([kind.correlation.memory for kind in shared], weights=parts)
    likeliest = shared[parts.argmax()].correlation
    return replace(likeliest, share=-np.expm1(-parts.sum()), memory=memory)
