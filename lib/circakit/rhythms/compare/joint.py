"""The conditions fitted together, for the noise and the shapes that they have in common.

Latent factors, and the harmonics of a rhythm that is no cosine, are the same in every condition.
Taking them out sharpens a difference far more than any condition could alone.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag
from scipy.special import chdtri, digamma

from circakit.rhythms.compare.hypotheses import all_equal, p_of_waves
from circakit.rhythms.compare.waves import MESOR, WAVE, ConditionModel, CosinorFit, drift_terms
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

# Rhythms this far from the stated period must not pass for shared noise.
NEAR = (5 / 6, 7 / 6)
# With fewer samples in a condition, beyond its fixed terms, none can be spared for a harmonic.
FEWEST_FOR_HARMONICS = 7
# A correlation is believed if it leaves less than this of the unevenness of the noise.
LEFT_BY_CORRELATION = 0.6
# The most rhythmic rows get factors of their own. An animal whose clock is a little early moves
# them all, but too few of the table's rows for that to show among the rest.
CLEAREST_ROWS = 1000
# Under this clarity a row has no pooled rhythm. If such rows differ by more than this multiple of
# their noise, they must really have changed.
NO_RHYTHM, MOST_INFLATION = 1.5, 1.5
# Conditions are laid end to end, this far apart, for the search for correlation.
APART_H = 1e6


def with_correlation(conditions: list[ConditionModel]) -> list[ConditionModel]:
    """Noise that follows time in each condition apart. What follows it in all of them cancels.

    With subjects, the errors come from the scatter between them, which needs none of this.
    """
    first, fewest = conditions[0], min(len(np.unique(own.times)) for own in conditions)
    if first.subjects or fewest < (4 if len(first.level) >= FEWEST_ROWS else FEWEST_TIMES):
        return conditions
    exact, near = (PeriodRange(*(first.period * r for r in ratios)) for ratios in ((1, 1), NEAR))
    signals = [
        rhythm_basis(own.times, near if near.repeats(own.times) else exact) for own in conditions
    ]
    ends = np.cumsum([0, *(len(own.times) for own in conditions)])
    early = np.hstack(
        [
            excerpt_of_long_series(own.times, exact) + at
            for own, at in zip(conditions, ends, strict=False)
        ]
    )
    signal = np.vstack([block_diag(*signals), harmonic_terms(_times(conditions), exact)])
    each = [layouts_of(own.times, None) for own in conditions]
    layouts = [
        Layout(
            np.hstack([own.times + at * APART_H for at, own in enumerate(kind)]),
            np.hstack([own.series + at for at, own in zip(ends, kind, strict=False)]),
        )
        for kind in zip(*each, strict=False)
    ]
    model = _joined(conditions)
    found, share = fit_correlation(model, early, signal[:, early], layouts)
    if found is None or share <= 0.5 or not _beyond_factors(model, signal, found):
        return conditions
    parts = (
        replace(found, times=found.times[at], series=found.series[at]) for at in _places(conditions)
    )
    return [
        replace(own, model=replace(own.model, correlation=part))
        for own, part in zip(conditions, parts, strict=True)
    ]


def _beyond_factors(model: LinearModel, signal: Array, correlation: Correlation) -> bool:
    """Whether the correlation shows in the residuals' precision, which a few factors hardly move.

    In their covariance, a strong factor that happens to follow the times passes for correlation.
    """
    rows, samples = model.values.shape
    if rows < max(FEWEST_ROWS_FOR_FACTORS, 5 * samples) or samples > MOST_SAMPLES_FOR_FACTORS:
        return True
    losses, values = [], model.filled(signal)
    for own in (None, replace(correlation, share=correlation.share * 0.8)):
        to_white = replace(model, correlation=own).whitener()
        space = orthonormal_basis(
            residualise(np.eye(samples), np.vstack([model.fixed, signal]) @ to_white)
        )
        scores = values @ to_white @ space.T
        scores /= np.linalg.norm(scores, axis=1, keepdims=True) + 1e-300
        sizes = np.maximum(np.linalg.eigvalsh(scores.T @ scores), 1e-9)
        losses.append(np.log(np.mean(1 / sizes)) + np.log(sizes).mean())
    return bool(losses[1] < LEFT_BY_CORRELATION * losses[0])


def fit_together(
    conditions: list[ConditionModel], alone: list[CosinorFit], clarity: Array
) -> list[CosinorFit]:
    """Each condition keeps its own variance. A small table shows no factors, and stays `alone`."""
    first, times = conditions[0], _times(conditions)
    large = len(first.level) >= FEWEST_ROWS_FOR_FACTORS
    if first.subjects or not large or len(times) > MOST_SAMPLES_FOR_FACTORS:
        return alone
    waves, clearest = alone, clarity > np.sort(clarity)[-min(CLEAREST_ROWS, len(clarity))]
    found = 0
    for rows in (clearest, ~clearest) if len(clarity) >= 2 * CLEAREST_ROWS else (clarity >= 0,):
        parts, factors = _without_common(
            [own.rows(rows) for own in conditions], [w.rows(rows) for w in alone]
        )
        found += factors
        waves = [wave.with_rows(rows, part) for wave, part in zip(waves, parts, strict=True)]
    return _calibrated(waves, clarity < NO_RHYTHM) if found else waves


def _calibrated(waves: list[CosinorFit], controls: Array) -> list[CosinorFit]:
    """Widen the errors as far as the rows with no pooled rhythm still differ (Devlin 1999).

    Faint factors that happen to follow the conditions' waves are neither seen nor removed.
    """
    if controls.sum() < FEWEST_ROWS_FOR_FACTORS:
        return waves
    typical = np.median(p_of_waves([wave.rows(controls) for wave in waves], all_equal(len(waves))))
    terms = 2 * len(waves) - 2
    inflation = np.clip(chdtri(terms, typical) / chdtri(terms, 0.5), 1, MOST_INFLATION)
    scale = np.sqrt([[1], [inflation], [inflation]])
    return [
        wave._replace(covariance=wave.covariance * scale * scale.T, shared=wave.shared * scale)
        for wave in waves
    ]


def _without_common(
    conditions: list[ConditionModel], alone: list[CosinorFit]
) -> tuple[list[CosinorFit], int]:
    """The waves, and the number of factors."""
    if not len(alone[0].df):
        return alone, 0
    scales = _precisions(conditions)
    model = _joined(conditions)
    if model.correlation is None:
        sizes = [len(own.times) for own in conditions]
        model = replace(model, weights=model.weights * np.repeat(scales, sizes))
    else:
        scales = np.ones(len(scales))
    waves = block_diag(*(cosine_design(own.times, own.period) for own in conditions))
    common, variances = _common_terms(model, waves, conditions)
    if not len(common):
        return alone, 0

    effects, covariance = _fit_common(model, waves, common, variances)
    penalty, spent = effects**2 @ (1 / variances), np.isinf(variances).sum()
    fits = []
    for own, at in zip(conditions, _places(conditions), strict=True):
        rest = replace(own.model, values=own.model.values - effects @ common[:, at])
        fits.append(replace(own, model=rest).fitted()[0])
    total = np.maximum(np.sum([fit.df for fit in fits], axis=0), spent + 1)
    joint = []
    for own, fit, scale in zip(conditions, fits, scales, strict=True):
        rss = (fit.rss + penalty * fit.df / total / scale) / (1 - spent / total)
        wave = own.steadied(fit._replace(rss=rss))
        joint.append(wave._replace(df=wave.df - spent * fit.df / total))
    unscaled = [
        fit.unscaled_covariance[:, WAVE, WAVE] / s for fit, s in zip(fits, scales, strict=True)
    ]
    shares = np.array([fit.df / total * scale for fit, scale in zip(fits, scales, strict=True)])
    after, before = ((shares * [wave.noise for wave in own]).sum(axis=0) for own in (joint, alone))
    roots = _shared_errors(covariance, unscaled, after, before)
    parts = map(_with_plain_mesor, joint, alone, np.split(roots, len(joint), axis=1))
    return list(parts), len(common) - spent


def _precisions(conditions: list[ConditionModel]) -> Array:
    """Relative. A condition that is noisier throughout would look like so many factors."""
    fits = [own.fitted()[0] for own in conditions]
    usable = np.all([(fit.rss > conditions[0].floor) & (fit.df > 0) for fit in fits], axis=0)
    if not usable.any():
        return np.ones(len(fits))
    logs = np.array(
        [np.mean(np.log(own.rss[usable]) - digamma(own.df[usable] / 2)) for own in fits]
    )
    return np.maximum(np.exp(logs.min() - logs), 1e-2)


def _common_terms(
    model: LinearModel, waves: Array, conditions: list[ConditionModel]
) -> tuple[Array, Array]:
    """The harmonic and the factors, and their variances."""
    times, period = _times(conditions), conditions[0].period
    harmonic, taken = (
        harmonic_terms(times, PeriodRange(period, period), (2,)),
        np.vstack([model.fixed, waves]),
    )
    left = np.linalg.svd(residualise(harmonic, taken), compute_uv=False) ** 2 / len(times)
    fewest = min(len(own.times) - len(own.model.fixed) for own in conditions)
    if fewest < FEWEST_FOR_HARMONICS or left.min(initial=1) < 0.1:
        harmonic = harmonic[:0]
    fixed = orthonormal_basis(np.vstack([model.fixed, cosine_design(times, period), harmonic]))
    level = np.mean([own.level for own in conditions], axis=0)
    factors = latent_factors(replace(model, fixed=fixed), waves, level)
    variances = np.repeat([np.inf, 1], [len(harmonic), len(factors)])
    return np.vstack([harmonic, factors]), variances


def _fit_common(
    model: LinearModel, waves: Array, common: Array, variances: Array
) -> tuple[Array, Array]:
    """The common terms' coefficients, and the unscaled covariance of all the waves."""
    terms, count = np.vstack([waves, common]), len(waves)
    effects, covariances = [], []
    for rows in row_blocks(len(model.values), len(terms) ** 2):
        fit = model.rows(rows).fit(terms, np.append(np.full(count, np.inf), variances))
        effects.append(fit.coefficients[:, count:])
        covariances.append(fit.unscaled_covariance[:, :count, :count].copy())
    return np.vstack(effects), np.vstack(covariances)


def _shared_errors(joint: Array, own: list[Array], after: Array, before: Array) -> Array:
    """A square root of the covariance that the waves have beyond each one's own."""
    extra = joint.copy()
    for place, block in enumerate(own):
        extra[:, 2 * place : 2 * place + 2, 2 * place : 2 * place + 2] -= block
    # The factors are taken out of the differences only. The pooled wave keeps all its noise.
    pooled = np.linalg.inv(np.linalg.inv(own).sum(axis=0))
    extra += (
        np.tile(pooled, (len(own), len(own))) * np.maximum(before / after - 1, 0)[:, None, None]
    )
    rounding = 1e-6 * np.trace(joint + extra, axis1=1, axis2=2)[:, None, None]
    return (
        np.linalg.cholesky(extra + rounding * np.eye(2 * len(own))) * np.sqrt(after)[:, None, None]
    )


def _with_plain_mesor(joint: CosinorFit, alone: CosinorFit, root: Array) -> CosinorFit:
    """Most genes may differ in level, so the factors' part in that cannot be found."""
    coefficients, covariance = joint.coefficients.copy(), joint.covariance.copy()
    coefficients[:, MESOR] = alone.coefficients[:, MESOR]
    covariance[:, MESOR, MESOR] = alone.covariance[:, MESOR, MESOR]
    shared = np.pad(root, [(0, 0), (1, 0), (0, 0)])
    return joint._replace(coefficients=coefficients, covariance=covariance, shared=shared)


def _joined(conditions: list[ConditionModel]) -> LinearModel:
    """Each condition's level, covariates and drift are fixed terms."""
    models = [own.model for own in conditions]
    fixed = block_diag(
        *(np.vstack([own.model.fixed, drift_terms(own.times, own.period)]) for own in conditions)
    )
    parts = [own.correlation for own in models if own.correlation]
    correlation = None
    if parts:
        times, series = (
            np.hstack([own.times for own in parts]),
            np.hstack([own.series for own in parts]),
        )
        correlation = replace(parts[0], times=times, series=series)
    values, weights = (
        np.hstack([own.values for own in models]),
        np.hstack([own.weights for own in models]),
    )
    return LinearModel(values, weights, fixed, fixed[:0], correlation)


def _times(conditions: list[ConditionModel]) -> Array:
    return np.hstack([own.times for own in conditions])


def _places(conditions: list[ConditionModel]) -> list[Array]:
    ends = np.cumsum([len(own.times) for own in conditions])
    return np.split(np.arange(ends[-1]), ends[:-1])
