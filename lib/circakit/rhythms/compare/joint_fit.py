"""The noise model of `compare`: the conditions fitted together, for what they have in common.

One set of latent factors, and one second harmonic, are fitted to all the conditions. Taking them
out sharpens a difference far more than any condition could alone. The harmonic is common under the
null; any difference in it stays in the residuals. The rest of the package needs only
`fit_conditions`.
"""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.special import digamma

from circakit.rhythms.compare.condition_model import ConditionModel, drift_terms
from circakit.rhythms.compare.cosinor_fit import MESOR, WAVE, CosinorFit
from circakit.rhythms.compare.pooled import pool_waves
from circakit.rhythms.compare.significance import equal_waves_p_values
from circakit.rhythms.model.noise import NoiseModel, NoiseSummary, fit_noise_model
from circakit.rhythms.model.nuisance import harmonic_terms, no_nuisance
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.settings import FULL_MODEL, ModelSettings
from circakit.rhythms.model.shared_noise import candidate_correlations, null_weights
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.correlation import Correlation
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import LinearModel, orthonormal_basis, residualise

# With fewer samples in a condition, beyond its fixed terms, none can be spared for a harmonic.
FEWEST_FOR_HARMONICS = 7


class ConditionFits(NamedTuple):
    """Each condition's cosines at the stated period. Every list has an entry for each condition."""

    models: list[ConditionModel]  # Those given, with any correlation that their noise showed.
    separate: list[CosinorFit]  # Of each model by itself.
    joint: list[CosinorFit]  # With the common harmonic and factors taken out. These are tested.
    noise: NoiseSummary | None  # None with subjects.


def fit_conditions(
    models: list[ConditionModel], settings: ModelSettings = FULL_MODEL
) -> ConditionFits:
    """Learn the noise of all the conditions together, and fit each one's cosines in that noise.

    With subjects, the errors come from the scatter between them, which needs no model of the noise.
    """
    if models[0].subjects is not None:
        separate = [model.fit() for model in models]
        return ConditionFits(models, separate, separate, None)

    # 1. Lay the conditions end to end, scaled so that none is noisier than another throughout.
    precisions = _relative_precisions(models)
    joined = _join_models(models, precisions)
    scales = np.repeat(np.sqrt(precisions), [len(model.times) for model in models])
    waves = scales * block_diag(*(cosine_design(model.times, model.period) for model in models))
    harmonic = scales * _common_harmonic(joined, waves, models)
    harmonic = harmonic if settings.common_harmonic else harmonic[:0]

    # 2. Learn the noise as `detect` does. Here the signal is the differences between the waves.
    noise = _fit_joint_noise(joined, waves, harmonic, models, settings)
    correlation = noise.average_model.correlation
    models = _with_correlation(models, correlation)
    separate = [model.fit() for model in models]

    # 3. Fit the harmonic and the factors to all the conditions, and take them out of each.
    terms = np.vstack([harmonic, noise.average_model.random])
    if not len(terms):
        return ConditionFits(models, separate, separate, noise.summary)
    variances = np.repeat([np.inf, 1], [len(harmonic), len(noise.average_model.random)])
    joined = replace(joined, correlation=correlation)
    effects, covariance = _fit_common_terms(joined, waves, terms, variances)
    common = _CommonTerms(terms / scales, variances, effects, covariance)
    joint = _refit_without(common, models, separate, precisions)
    if settings.genomic_control:
        joint = _genomic_control(joint, separate)
    return ConditionFits(models, separate, joint, noise.summary)


class _CommonTerms(NamedTuple):
    """The harmonic and the factors, as fitted to all the conditions at once."""

    terms: Array  # (terms, samples) With the conditions end to end, in the values' own units.
    variances: Array  # (terms,) Infinite for the harmonic, which is fixed.
    effects: Array  # (rows, terms)
    wave_covariance: Array  # (rows, 2 * conditions, 2 * conditions) Unscaled, beside these terms.


def _fit_joint_noise(
    joined: LinearModel,
    waves: Array,
    harmonic: Array,
    models: list[ConditionModel],
    settings: ModelSettings,
) -> NoiseModel:
    """Fit the noise model, with what the conditions have in common as fixed terms."""
    common_wave = np.array([waves[0::2].sum(axis=0), waves[1::2].sum(axis=0)])
    fixed = orthonormal_basis(np.vstack([joined.fixed, common_wave, harmonic]))
    times, period = _all_times(models), models[0].period
    if all(PeriodRange(period, period).repeats(model.times) for model in models):
        # To first order, a wave of another period is one that grows in step with time.
        waves = np.vstack([waves, waves * (times - times.mean()) / np.ptp(times)])
    differences = orthonormal_basis(residualise(waves, fixed), 1e-6)
    # Noise that follows time in all the conditions alike cancels, so each is a series of its own.
    series = np.repeat(np.arange(len(models)), [len(model.times) for model in models])
    candidates = candidate_correlations(times, PeriodRange(period, period), series)
    level = np.mean([model.row_means for model in models], axis=0)
    model = replace(joined, fixed=fixed)
    nuisance = no_nuisance(len(times))
    return fit_noise_model(
        model, level, differences, differences[:0], nuisance, candidates, settings
    )


def _with_correlation(
    models: list[ConditionModel], correlation: Correlation | None
) -> list[ConditionModel]:
    """Give each condition its own samples' part of the joined model's correlation."""
    if correlation is None:
        return models
    correlated = []
    for model in models:
        part = replace(correlation, times=model.times, series=np.zeros(len(model.times), dtype=int))
        correlated.append(replace(model, linear=replace(model.linear, correlation=part)))
    return correlated


def _refit_without(
    common: _CommonTerms,
    models: list[ConditionModel],
    separate: list[CosinorFit],
    precisions: Array,
) -> list[CosinorFit]:
    """Subtract the common terms from each condition, and fit it again with a variance of its own.

    The conditions share the terms' penalty and degrees of freedom, in proportion to their own.
    """
    refits = []
    for model, samples in zip(models, _sample_positions(models), strict=True):
        values = model.linear.values - common.effects @ common.terms[:, samples]
        refit, _ = replace(model, linear=replace(model.linear, values=values)).least_squares()
        refits.append(refit)
    penalty = common.effects**2 @ (1 / common.variances)
    n_fixed = np.isinf(common.variances).sum()
    total_df = np.maximum(np.sum([refit.df for refit in refits], axis=0), n_fixed + 1)

    fits, wave_covariances, shares = [], [], []
    for model, refit, precision in zip(models, refits, precisions, strict=True):
        rss = (refit.rss + penalty * refit.df / total_df / precision) / (1 - n_fixed / total_df)
        fit = model.moderate_variance(refit._replace(rss=rss))
        fits.append(fit._replace(df=fit.df - n_fixed * refit.df / total_df))
        wave_covariances.append(refit.unscaled_covariance[:, WAVE, WAVE] / precision)
        shares.append(refit.df / total_df * precision)
    noise_after = (np.array(shares) * [fit.noise_variance for fit in fits]).sum(axis=0)
    noise_before = (np.array(shares) * [fit.noise_variance for fit in separate]).sum(axis=0)
    errors = _shared_errors(common.wave_covariance, wave_covariances, noise_after, noise_before)
    return list(map(_restore_mesor, fits, separate, np.split(errors, len(fits), axis=1)))


def _genomic_control(joint: list[CosinorFit], separate: list[CosinorFit]) -> list[CosinorFit]:
    """Widen the waves' errors as far as typical rows still differ (Devlin and Roeder 1999).

    The factors may take more noise from the residuals than from the waves, as when each replicate
    is a series of its own. At most, this gives back what they took.
    """
    # Rows with no rhythm cannot have changed, so they count most. If there are none, all count.
    weights = null_weights(pool_waves(separate).p_value) + 0.01
    p_values = [equal_waves_p_values(pair) for pair in combinations(joint, 2)]
    mean_p = np.average(np.mean(p_values, axis=0), weights=weights)
    # On 2 degrees of freedom, a variance that is f times too small gives p a mean of 1 / (1 + f).
    inflation = (1 - mean_p) / (mean_p + 1e-9)
    before, after = (
        np.mean([np.log(fit.noise_variance) for fit in fits]) for fits in (separate, joint)
    )
    inflation = max(min(inflation, np.exp(before - after)), 1)
    scale = np.sqrt([[1], [inflation], [inflation]])
    return [
        fit._replace(
            covariance=fit.covariance * scale * scale.T, shared_errors=fit.shared_errors * scale
        )
        for fit in joint
    ]


def _relative_precisions(models: list[ConditionModel]) -> Array:
    """Give each condition's typical precision, over that of the least noisy.

    Unweighted, a condition that is noisier throughout would look like so many factors.
    """
    fits = [model.least_squares()[0] for model in models]
    usable = np.all([(fit.rss > models[0].least_variance) & (fit.df > 0) for fit in fits], axis=0)
    if not usable.any():
        return np.ones(len(fits))
    log_variances = np.array(
        [np.mean(np.log(fit.rss[usable]) - digamma(fit.df[usable] / 2)) for fit in fits]
    )
    return np.maximum(np.exp(log_variances.min() - log_variances), 1e-2)


def _common_harmonic(joined: LinearModel, waves: Array, models: list[ConditionModel]) -> Array:
    """Give a wave of half the period, (terms, samples), or no terms if the design cannot fit it."""
    times, period = _all_times(models), models[0].period
    harmonics = harmonic_terms(times, PeriodRange(period, period), orders=(2,))
    if min(len(model.times) - len(model.linear.fixed) for model in models) < FEWEST_FOR_HARMONICS:
        return harmonics[:0]
    unexplained = residualise(harmonics, np.vstack([joined.fixed, waves]))
    combinations, sizes, _ = np.linalg.svd(unexplained, full_matrices=False)
    return combinations[:, sizes**2 > 0.1 * len(times)].T @ harmonics


def _fit_common_terms(
    joined: LinearModel, wave_terms: Array, common_terms: Array, variances: Array
) -> tuple[Array, Array]:
    """Give the common terms' coefficients, and the unscaled covariance of all the waves."""
    terms = np.vstack([wave_terms, common_terms])
    n_waves = len(wave_terms)
    effects, covariances = [], []
    for rows in row_blocks(len(joined.values), len(terms) ** 2):
        fit = joined.rows(rows).fit(terms, np.append(np.full(n_waves, np.inf), variances))
        effects.append(fit.coefficients[:, n_waves:])
        covariances.append(fit.unscaled_covariance[:, :n_waves, :n_waves].copy())
    return np.vstack(effects), np.vstack(covariances)


def _shared_errors(
    joint_covariance: Array, covariances: list[Array], noise_after: Array, noise_before: Array
) -> Array:
    """Give a square root of the covariance that the waves have beyond each condition's own."""
    n_conditions = len(covariances)
    extra = joint_covariance.copy()
    for index, covariance in enumerate(covariances):
        block = slice(2 * index, 2 * index + 2)
        extra[:, block, block] -= covariance
    # The factors are taken out of the differences only. The pooled wave keeps all its noise.
    pooled = np.linalg.inv(np.linalg.inv(covariances).sum(axis=0))
    noise_removed = np.maximum(noise_before / noise_after - 1, 0)
    extra += np.tile(pooled, (n_conditions, n_conditions)) * noise_removed[:, None, None]
    rounding = 1e-6 * np.trace(joint_covariance + extra, axis1=1, axis2=2)[:, None, None]
    root = np.linalg.cholesky(extra + rounding * np.eye(2 * n_conditions))
    return root * np.sqrt(noise_after)[:, None, None]


def _restore_mesor(joint: CosinorFit, separate: CosinorFit, wave_errors: Array) -> CosinorFit:
    """Give a joint fit its shared errors, and the separate fit's mesor.

    Most genes may differ in level, so the factors' part in that cannot be found.
    """
    coefficients, covariance = joint.coefficients.copy(), joint.covariance.copy()
    coefficients[:, MESOR] = separate.coefficients[:, MESOR]
    covariance[:, MESOR, MESOR] = separate.covariance[:, MESOR, MESOR]
    errors = np.pad(wave_errors, [(0, 0), (1, 0), (0, 0)])
    return joint._replace(coefficients=coefficients, covariance=covariance, shared_errors=errors)


def _join_models(models: list[ConditionModel], precisions: Array) -> LinearModel:
    """Lay the conditions end to end, with each one's level, covariates and drift as fixed terms."""
    fixed = block_diag(
        *(
            np.vstack([model.linear.fixed, drift_terms(model.times, model.period)])
            for model in models
        )
    )
    values = np.hstack(
        [
            model.linear.values * np.sqrt(precision)
            for model, precision in zip(models, precisions, strict=True)
        ]
    )
    weights = np.hstack([model.linear.weights for model in models])
    return LinearModel(values, weights, fixed, fixed[:0])


def _all_times(models: list[ConditionModel]) -> Array:
    return np.hstack([model.times for model in models])


def _sample_positions(models: list[ConditionModel]) -> list[Array]:
    """Give where each condition's samples are, once the conditions are laid end to end."""
    ends = np.cumsum([len(model.times) for model in models])
    return np.split(np.arange(ends[-1]), ends[:-1])
