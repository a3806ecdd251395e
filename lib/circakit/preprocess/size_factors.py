"""Estimate size factors: how much of each sample was measured, relative to the others."""

from typing import NamedTuple

import numpy as np

from circakit.preprocess.fading import fade_in
from circakit.preprocess.flat_rows import find_flat_wave, wave_basis
from circakit.stats.arrays import Array

FEWEST_ROWS_FOR_SIZE_FACTORS = 10
# From the 10th to the 90th percentile of a normal distribution, in standard deviations.
NORMAL_DECILE_RANGE = 2.563
# Samples of equal size give estimates that spread by less than this many standard errors.
CHANCE_ERRORS = 2
# The factors and the rows' weights are estimated in turn, this many times.
REWEIGHTINGS = 4
# A mode is trusted as its share of the rows rises through this range. In a panel of genes chosen
# for their rhythm no row is flat, and the commonest rhythm can hold a seventh of them.
CREDIBLE_FLAT_SHARE = (0.15, 0.2)


class Schedule(NamedTuple):
    """When the samples were taken, which tells a rhythm of many rows from size factors."""

    times: Array  # (samples,)
    conditions: Array  # (conditions, samples) Indicators.
    period: float


class SizeFactors(NamedTuple):
    """Estimated size factors, with what is needed to decide how far to use them."""

    log2_factors: Array  # (samples,) Shrunk by their evidence. Their mean is 0.
    raw_log2_factors: Array  # (samples,) Before shrinking.
    standard_error: float  # Of each raw factor.
    noise_sd: float  # Of a typical row's log2 values, once normalised.
    n_rows: int  # The rows that could be used.
    level_spread: float  # A robust standard deviation of those rows' mean log2 levels.
    typical_count: float  # The median row's mean count. Infinite if they are not counts.
    flat_share: float  # Of rows that the factors leave flat, in the condition that has fewest.


def estimate_size_factors(
    amounts: Array, one_count: float = 0, schedule: Schedule | None = None
) -> SizeFactors | None:
    """Estimate size factors as a mean of the rows' ratios, in which steady rows weigh most.

    `amounts` (rows, samples) are unlogged. `one_count` is the value of one count, or 0 if they are
    not counts. Given a `schedule`, the factors' wave in each condition is that of the flat rows.
    Returns None if too few rows are measured in most samples.
    """
    amounts = np.maximum(amounts[_usable_rows(amounts)], 0)
    if len(amounts) < FEWEST_ROWS_FOR_SIZE_FACTORS:
        return None
    logs = _log2_amounts(amounts, one_count)
    raw, standard_error, noise_sd = _mean_of_ratios(amounts)

    # Split the factors into each condition's wave, and the rest, since their errors differ.
    waves = [] if schedule is None else _flat_waves(logs - raw, raw, schedule)
    rest = raw - sum(wave.of_all_rows for wave in waves)
    rest_df = max(len(raw) - 1 - 2 * len(waves), 1)
    chance_variance = (CHANCE_ERRORS * standard_error) ** 2
    true_variance = max(float(rest @ rest) / rest_df - chance_variance, 0)
    shrunk = rest * true_variance / (true_variance + chance_variance)
    for wave in waves:
        # Samples that differ in size have a wave by chance, and may have a larger one by design.
        mean_square = float(wave.of_flat_rows @ wave.of_flat_rows) / 2
        wave_variance = max(mean_square - wave.error, true_variance)
        shrunk += wave.of_flat_rows * wave_variance / (wave_variance + wave.error)

    levels = np.nanmean(logs, axis=1)
    return SizeFactors(
        log2_factors=shrunk,
        raw_log2_factors=rest + sum(wave.of_flat_rows for wave in waves),
        standard_error=standard_error,
        noise_sd=noise_sd,
        n_rows=len(levels),
        level_spread=np.ptp(np.quantile(levels, [0.1, 0.9])) / NORMAL_DECILE_RANGE,
        typical_count=2 ** np.median(levels) / one_count if one_count else np.inf,
        flat_share=min((wave.flat_share for wave in waves), default=1),
    )


class _ConditionWave(NamedTuple):
    """The wave of the log2 factors in one condition. It is 0 in the other conditions' samples."""

    of_all_rows: Array  # (samples,)
    of_flat_rows: Array  # (samples,)
    error: float  # The variance of each of its two coefficients.
    flat_share: float


def _usable_rows(amounts: Array) -> Array:
    """Mark the rows that vary, are measured in half the samples, and are positive in half those."""
    n_measured = (~np.isnan(amounts)).sum(axis=1)
    varies = np.fmax.reduce(amounts, axis=1) > np.fmin.reduce(amounts, axis=1)
    mostly_positive = 2 * (amounts > 0).sum(axis=1) >= n_measured
    return varies & (2 * n_measured >= amounts.shape[1]) & mostly_positive


def _log2_amounts(amounts: Array, one_count: float) -> Array:
    """Take log2 of `amounts` (rows, samples), of which some may be 0."""
    if one_count:
        # With half a count added, the log of a Poisson count is nearly unbiased at any depth.
        return np.log2(amounts + one_count / 2)
    lowest = np.where(amounts > 0, amounts, np.inf).min(axis=1, keepdims=True)
    return np.log2(np.maximum(amounts, lowest / 2))


def _mean_of_ratios(amounts: Array) -> tuple[Array, float, float]:
    """Return centred log2 factors (samples,), their standard error, and a typical row's noise.

    Unlike a median of ratios, a mean moves smoothly, and the zeros of low counts do not bias it.
    The weights make it robust: a row with a rhythm, a change or an outlier has almost no say.
    """
    measured = (~np.isnan(amounts)).astype(float)
    amounts = np.nan_to_num(amounts)
    n_measured = measured.sum(axis=1)
    factors = np.ones(amounts.shape[1])
    weights = np.ones(len(amounts))
    for _ in range(REWEIGHTINGS):
        ratios = amounts * (n_measured / (amounts @ (1 / factors)))[:, None]
        total_weights = weights @ measured
        factors = np.divide(
            weights @ ratios, total_weights, out=np.ones(len(factors)), where=total_weights > 0
        )
        factors = np.maximum(factors, 1e-3)
        variances = ((ratios / factors - measured) ** 2).sum(axis=1) / n_measured + 1e-18
        typical_variance = np.median(variances)
        # The typical variance keeps the steadiest row from becoming the factors by itself.
        weights = (1 + variances / typical_variance) ** -4

    standard_error = np.sqrt(weights**2 @ variances / weights.sum() ** 2 / measured.mean())
    log2_factors = np.log2(factors)
    return (
        log2_factors - log2_factors.mean(),
        standard_error / np.log(2),
        np.sqrt(typical_variance) / np.log(2),
    )


def _flat_waves(logs: Array, log2_factors: Array, schedule: Schedule) -> list[_ConditionWave]:
    """Find what wave the factors need in each condition, from the `logs` that they normalised."""
    waves = []
    for in_condition in schedule.conditions > 0:
        basis = wave_basis(schedule.times[in_condition], schedule.period)
        flat = None if basis is None else find_flat_wave(logs[:, in_condition], basis)
        if flat is None:
            continue
        padded = np.zeros((2, len(log2_factors)))
        padded[:, in_condition] = basis
        of_all_rows = padded @ log2_factors @ padded
        correction = flat.coefficients @ padded
        # A mode of few rows may take a wave out of the factors, but may not put one in.
        flattest = np.clip(-(of_all_rows @ correction) / (correction @ correction + 1e-18), 0, 1)
        trust = max(fade_in(flat.flat_share, CREDIBLE_FLAT_SHARE), float(flattest))
        of_flat_rows = of_all_rows + trust * correction
        waves.append(_ConditionWave(of_all_rows, of_flat_rows, flat.variance, flat.flat_share))
    return waves
