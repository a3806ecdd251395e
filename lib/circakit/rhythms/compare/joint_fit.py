"""The noise model of `compare`: the conditions fitted together, for what they have in common.

Latent factors, and the harmonics of a rhythm that is no cosine, are the same in every condition.
Taking them out sharpens a difference far more than any condition could alone. The rest of the
package needs only `fit_conditions`.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.special import chdtri, digamma

from circakit.rhythms.compare.condition_model import ConditionModel, drift_terms
from circakit.rhythms.compare.cosinor_fit import MESOR, WAVE, CosinorFit
from circakit.rhythms.compare.pooled import ihw_covariates
from circakit.rhythms.compare.significance import equal_waves_p_values
from circakit.rhythms.model.latent_factors import FEWEST_ROWS_FOR_FACTORS, latent_factors
from circakit.rhythms.model.noise import (
    FEWEST_ROWS,
    FEWEST_TIMES,
    MOST_SAMPLES_FOR_FACTORS,
    layouts_of,
)
from circakit.rhythms.model.nuisance import excerpt_of_long_series, harmonic_terms, rhythm_basis
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.shared_noise import Layout, fit_correlation
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.correlation import Correlation
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import LinearModel, orthonormal_basis, residualise

# Rhythms within these multiples of the stated period must not pass for correlated noise.
NEAR_PERIODS = (5 / 6, 7 / 6)
# With fewer samples in a condition, beyond its fixed terms, none can be spared for a harmonic.
FEWEST_FOR_HARMONICS = 7
# A correlation is believed if it leaves less than this of the unevenness of the noise.
LEFT_BY_CORRELATION = 0.6
# The most rhythmic rows get factors of their own. An animal whose clock is a little early moves
# them all, but too few of the table's rows for that to show among the rest.
MOST_RHYTHMIC_ROWS = 1000
# Under this signal-to-noise ratio a row has no pooled rhythm, and serves as a negative control.
CONTROL_SIGNAL_TO_NOISE = 1.5
# If the controls differ by more than this multiple of their variance, they have really changed.
MOST_INFLATION = 1.5
# Conditions are laid end to end, this far apart, for the search for correlation.
APART_H = 1e6


class ConditionFits(NamedTuple):
    """Each condition's cosines at the stated period. Every list has an entry for each condition."""

    models: list[ConditionModel]  # Those given, with any correlation that their noise showed.
    separate: list[CosinorFit]  # Of each model by itself.
    joint: list[CosinorFit]  # With the common harmonic and factors taken out. These are tested.


def fit_conditions(models: list[ConditionModel]) -> ConditionFits:
    """Learn what the noise of different samples has in common, and fit the cosines in that noise.

    With subjects, the errors come from the scatter between them, which needs no model of the noise.
    The joint fits are then the separate ones, as they are in a table of few rows.
    """
    models = _add_correlation(models)
    separate = [model.fit() for model in models]
    return ConditionFits(models, separate, _fit_together(models, separate))


def _add_correlation(models: list[ConditionModel]) -> list[ConditionModel]:
    """Give the models a correlation between samples that are close in time, if most rows show one.

    It is of noise that follows time in each condition apart. What follows it in all of them cancels
    from their differences.
    """
    first = models[0]
    fewest_times = min(len(np.unique(model.times)) for model in models)
    times_needed = 4 if len(first.level) >= FEWEST_ROWS else FEWEST_TIMES
    if first.subjects is not None or fewest_times < times_needed:
        return models
    exact = PeriodRange(first.period, first.period)
    near = PeriodRange(*(first.period * ratio for ratio in NEAR_PERIODS))
    rhythms = [
        rhythm_basis(model.times, near if near.repeats(model.times) else exact) for model in models
    ]
    starts = np.cumsum([0, *(len(model.times) for model in models[:-1])])
    excerpt = np.hstack(
        [
            excerpt_of_long_series(model.times, exact) + start
            for model, start in zip(models, starts, strict=True)
        ]
    )
    signal = np.vstack([block_diag(*rhythms), harmonic_terms(_all_times(models), exact)])
    layouts_by_condition = [layouts_of(model.times, None) for model in models]
    layouts = [
        Layout(
            np.hstack([layout.times + index * APART_H for index, layout in enumerate(kind)]),
            np.hstack([layout.series + start for start, layout in zip(starts, kind, strict=True)]),
        )
        for kind in zip(*layouts_by_condition, strict=False)
    ]
    joined = _join_models(models)
    correlation, share_of_rows = fit_correlation(joined, excerpt, signal[:, excerpt], layouts)
    if correlation is None or share_of_rows <= 0.5:
        return models
    if not _shows_in_precision(joined, signal, correlation):
        return models
    parts = (
        replace(correlation, times=correlation.times[samples], series=correlation.series[samples])
        for samples in _sample_positions(models)
    )
    return [
        replace(model, linear=replace(model.linear, correlation=part))
        for model, part in zip(models, parts, strict=True)
    ]


def _shows_in_precision(joined: LinearModel, signal: Array, correlation: Correlation) -> bool:
    """Say whether the correlation shows in the residuals' precision, which factors hardly move.

    In their covariance, a strong factor that happens to follow the times passes for correlation.
    """
    n_rows, n_samples = joined.values.shape
    if n_rows < max(FEWEST_ROWS_FOR_FACTORS, 5 * n_samples) or n_samples > MOST_SAMPLES_FOR_FACTORS:
        return True
    values = joined.impute(signal)
    unevenness = []
    for candidate in (None, replace(correlation, share=correlation.share * 0.8)):
        whitener = replace(joined, correlation=candidate).whitening_matrix()
        residual_space = orthonormal_basis(
            residualise(np.eye(n_samples), np.vstack([joined.fixed, signal]) @ whitener)
        )
        scores = values @ whitener @ residual_space.T
        scores /= np.linalg.norm(scores, axis=1, keepdims=True) + 1e-300
        eigenvalues = np.maximum(np.linalg.eigvalsh(scores.T @ scores), 1e-9)
        unevenness.append(np.log(np.mean(1 / eigenvalues)) + np.log(eigenvalues).mean())
    return bool(unevenness[1] < LEFT_BY_CORRELATION * unevenness[0])


def _fit_together(models: list[ConditionModel], separate: list[CosinorFit]) -> list[CosinorFit]:
    """Fit the conditions again, with a harmonic and latent factors that are common to them all.

    Each condition keeps its own variance. A small table shows no factors, and keeps `separate`.
    """
    n_rows, n_samples = len(models[0].level), len(_all_times(models))
    shows_factors = n_rows >= FEWEST_ROWS_FOR_FACTORS and n_samples <= MOST_SAMPLES_FOR_FACTORS
    if models[0].subjects is not None or not shows_factors:
        return separate
    signal_to_noise = ihw_covariates(separate).signal_to_noise
    if n_rows >= 2 * MOST_RHYTHMIC_ROWS:
        most_rhythmic = signal_to_noise > np.sort(signal_to_noise)[-MOST_RHYTHMIC_ROWS]
        row_sets = [most_rhythmic, ~most_rhythmic]
    else:
        row_sets = [signal_to_noise >= 0]
    fits, total_factors = separate, 0
    for rows in row_sets:
        parts, n_factors = _remove_common_terms(
            [model.rows(rows) for model in models], [fit.rows(rows) for fit in separate]
        )
        total_factors += n_factors
        fits = [fit.replace_rows(rows, part) for fit, part in zip(fits, parts, strict=True)]
    if total_factors == 0:
        return fits
    return _inflate_errors(fits, controls=signal_to_noise < CONTROL_SIGNAL_TO_NOISE)


def _inflate_errors(fits: list[CosinorFit], controls: Array) -> list[CosinorFit]:
    """Widen the waves' errors as far as the control rows still differ (Devlin and Roeder 1999).

    Faint factors that happen to follow the conditions' waves are neither seen nor removed.
    """
    if controls.sum() < FEWEST_ROWS_FOR_FACTORS:
        return fits
    median_p = np.median(equal_waves_p_values([fit.rows(controls) for fit in fits]))
    df = 2 * len(fits) - 2
    inflation = np.clip(chdtri(df, median_p) / chdtri(df, 0.5), 1, MOST_INFLATION)
    scale = np.sqrt([[1], [inflation], [inflation]])
    return [
        fit._replace(
            covariance=fit.covariance * scale * scale.T, shared_errors=fit.shared_errors * scale
        )
        for fit in fits
    ]


def _remove_common_terms(
    models: list[ConditionModel], separate: list[CosinorFit]
) -> tuple[list[CosinorFit], int]:
    """Fit one set of rows with its own common terms. Also returns the number of factors."""
    if not len(separate[0].df):
        return separate, 0
    precisions = _relative_precisions(models)
    joined = _join_models(models)
    if joined.correlation is None:
        n_samples = [len(model.times) for model in models]
        joined = replace(joined, weights=joined.weights * np.repeat(precisions, n_samples))
    else:
        precisions = np.ones(len(precisions))
    wave_terms = block_diag(*(cosine_design(model.times, model.period) for model in models))
    common_terms, variances = _common_terms(joined, wave_terms, models)
    if not len(common_terms):
        return separate, 0

    effects, covariance = _fit_common_terms(joined, wave_terms, common_terms, variances)
    penalty = effects**2 @ (1 / variances)
    n_fixed = np.isinf(variances).sum()
    refits = []
    for model, samples in zip(models, _sample_positions(models), strict=True):
        values = model.linear.values - effects @ common_terms[:, samples]
        refit, _ = replace(model, linear=replace(model.linear, values=values)).least_squares()
        refits.append(refit)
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
    errors = _shared_errors(covariance, wave_covariances, noise_after, noise_before)
    parts = map(_restore_mesor, fits, separate, np.split(errors, len(fits), axis=1))
    return list(parts), len(common_terms) - n_fixed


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


def _common_terms(
    joined: LinearModel, wave_terms: Array, models: list[ConditionModel]
) -> tuple[Array, Array]:
    """Give the harmonic and the factors, (terms, samples), and their variances: inf if fixed."""
    times, period = _all_times(models), models[0].period
    harmonic = harmonic_terms(times, PeriodRange(period, period), (2,))
    unexplained = residualise(harmonic, np.vstack([joined.fixed, wave_terms]))
    variances_left = np.linalg.svd(unexplained, compute_uv=False) ** 2 / len(times)
    fewest_samples = min(len(model.times) - len(model.linear.fixed) for model in models)
    if fewest_samples < FEWEST_FOR_HARMONICS or variances_left.min(initial=1) < 0.1:
        harmonic = harmonic[:0]
    fixed = orthonormal_basis(np.vstack([joined.fixed, cosine_design(times, period), harmonic]))
    level = np.mean([model.level for model in models], axis=0)
    factors = latent_factors(replace(joined, fixed=fixed), wave_terms, level)
    variances = np.repeat([np.inf, 1], [len(harmonic), len(factors)])
    return np.vstack([harmonic, factors]), variances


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


def _join_models(models: list[ConditionModel]) -> LinearModel:
    """Lay the conditions end to end, with each one's level, covariates and drift as fixed terms."""
    fixed = block_diag(
        *(
            np.vstack([model.linear.fixed, drift_terms(model.times, model.period)])
            for model in models
        )
    )
    parts = [model.linear.correlation for model in models if model.linear.correlation]
    correlation = None
    if parts:
        times = np.hstack([part.times for part in parts])
        series = np.hstack([part.series for part in parts])
        correlation = replace(parts[0], times=times, series=series)
    values = np.hstack([model.linear.values for model in models])
    weights = np.hstack([model.linear.weights for model in models])
    return LinearModel(values, weights, fixed, fixed[:0], correlation)


def _all_times(models: list[ConditionModel]) -> Array:
    return np.hstack([model.times for model in models])


def _sample_positions(models: list[ConditionModel]) -> list[Array]:
    """Give where each condition's samples are, once the conditions are laid end to end."""
    ends = np.cumsum([len(model.times) for model in models])
    return np.split(np.arange(ends[-1]), ends[:-1])
