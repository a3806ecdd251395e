"""The wave that the conditions have in common.

As a precision-weighted mean, it is independent of the differences between them. So it can weight or
choose rows without biasing the test of those differences.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from circakit.rhythms.compare.cosinor_fit import WAVE, CosinorFit
from circakit.rhythms.compare.wald import (
    invert_symmetric,
    reference_contrasts,
    wave_test,
    welch_p_values,
)
from circakit.rhythms.model.settings import ModelSettings
from circakit.stats.arrays import Array
from circakit.stats.weighting import hypothesis_weights

# The signal-to-noise ratio past which a rhythm is no likelier to be seen to change.
SIGNAL_TO_NOISE_CEILING = 4.0


class PooledWave(NamedTuple):
    """The conditions' common wave, with a Wald test against its being 0."""

    wave: Array  # (rows, 2)
    statistic: Array  # (rows,)
    p_value: Array  # (rows,)


class IhwCovariates(NamedTuple):
    """Two measures of each row's pooled rhythm. A change is likelier where they are high."""

    signal_to_noise: Array  # (rows,) The root of the Wald statistic, levelling off at the ceiling.
    log_amplitude: Array  # (rows,)


def pool_waves(fits: Sequence[CosinorFit]) -> PooledWave:
    """Average the conditions' waves by their precision, and test for a rhythm in the average.

    Given one fit, this is the moderated cosinor F test of that condition. The errors are from the
    residual noise, even if there are subjects.
    """
    precisions = invert_symmetric(np.array([fit.wave_covariance for fit in fits]))
    covariance = invert_symmetric(precisions.sum(axis=0))
    shares = covariance @ precisions  # (conditions, rows, 2, 2)
    wave = np.einsum("crij,crj->ri", shares, [fit.wave for fit in fits])

    shared_errors = (shares @ np.array([fit.shared_errors[:, WAVE] for fit in fits])).sum(axis=0)
    precision = invert_symmetric(covariance + shared_errors @ shared_errors.transpose(0, 2, 1))
    statistic = np.einsum("ri,rij,rj->r", wave, precision, wave)
    df = np.array([fit.df for fit in fits])
    return PooledWave(wave, statistic, welch_p_values(statistic, 2, shares, df))


def q_value_weights(p_values: Array, fits: Sequence[CosinorFit], settings: ModelSettings) -> Array:
    """Give each row its weight in the q-values, (rows,): more if its pooled rhythm is clear."""
    if not settings.hypothesis_weights:
        return np.ones(len(p_values))
    return hypothesis_weights(p_values, np.array(ihw_covariates(fits)))


def ihw_covariates(fits: Sequence[CosinorFit]) -> IhwCovariates:
    """Measure each row's pooled rhythm, as covariates for independent hypothesis weighting.

    They must say nothing of a true null's p-value. The test's own variance, if low by chance, would
    raise the signal-to-noise ratio and the test's statistic together. So the noise is taken from
    the null model, in which the conditions have one wave.
    """
    fits = _pool_variances(fits)
    pooled = pool_waves(fits)
    # The null model's residuals also hold the differences between the conditions' waves.
    differences = wave_test(fits, reference_contrasts(len(fits))).statistic
    df = np.sum([fit.df for fit in fits], axis=0)
    null_variance_ratio = (df + differences) / (df + 2 * len(fits) - 2)

    ratio = np.sqrt(pooled.statistic / null_variance_ratio)
    amplitude = np.hypot(*pooled.wave.T)
    return IhwCovariates(
        signal_to_noise=SIGNAL_TO_NOISE_CEILING * np.tanh(ratio / SIGNAL_TO_NOISE_CEILING),
        log_amplitude=np.log(amplitude + np.median(amplitude) + 1e-300),
    )


def _pool_variances(fits: Sequence[CosinorFit]) -> list[CosinorFit]:
    """Give each row one noise variance, times a factor for each condition that all rows share."""
    variances = np.array([fit.noise_variance for fit in fits])
    factors = np.median(variances, axis=1, keepdims=True)
    df = np.array([fit.df for fit in fits])
    ratios = np.average(variances / factors, axis=0, weights=df) * factors / variances
    return [
        fit._replace(covariance=fit.covariance * ratio[:, None, None])
        for fit, ratio in zip(fits, ratios, strict=True)
    ]
