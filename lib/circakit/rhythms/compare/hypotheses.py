"""Tests of the conditions' waves. Conditions may differ in noise, and subjects in rhythm."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri, fdtrc

from circakit.rhythms.compare.waves import WAVE, CosinorFit
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.sandwich import ClusterVariance, cluster_robust_variance
from circakit.stats.variances import FEWEST_ROWS, variance_prior

# How far the other rows may steady the scatter between subjects, in degrees of freedom.
MOST_PRIOR_DF = 10.0
# This share of the rows, the most rhythmic, shows how that scatter grows with amplitude.
STRONGEST = 0.05
# The signal-to-noise ratio past which a rhythm is no likelier to be seen to change.
CLEAREST = 4.0
SMALLEST_P = 1e-300


class Measure(NamedTuple):
    """A number for each row of one condition, and its gradient in the wave's coefficients."""

    value: Array
    gradient: Array


class Pooled(NamedTuple):
    """The wave that the conditions have in common, which is independent of their differences."""

    wave: Array
    wald: Array
    p_value: Array


def along(wave: CosinorFit, angle: Array) -> Measure:
    """The part of the wave that peaks at this angle."""
    gradient = np.column_stack([np.zeros(len(angle)), np.cos(angle), np.sin(angle)])
    return Measure((gradient * wave.coefficients[:, :3]).sum(axis=1), gradient)


def coefficient(wave: CosinorFit, place: int) -> Measure:
    return Measure(
        wave.coefficients[:, place], np.tile(np.eye(place + 1)[place], (len(wave.df), 1))
    )


def all_equal(conditions: int) -> Array:
    """The contrasts of each condition with the first."""
    return np.eye(conditions)[1:] - np.eye(conditions)[0]


def pooled(waves: Sequence[CosinorFit]) -> Pooled:
    """Each condition counts by its precision. The p-value is against no wave in common."""
    weights = _inverse(np.array([wave.wave_covariance for wave in waves]))
    covariance = _inverse(weights.sum(axis=0))
    shares = covariance @ weights
    common = np.einsum("crij,crj->ri", shares, [wave.wave for wave in waves])
    shared = (shares @ np.array([wave.shared[:, WAVE] for wave in waves])).sum(axis=0)
    precision = _inverse(covariance + shared @ shared.transpose(0, 2, 1))
    wald = np.einsum("ri,rij,rj->r", common, precision, common)
    return Pooled(common, wald, _welch(wald, 2, shares, np.array([wave.df for wave in waves])))


def promise(waves: Sequence[CosinorFit]) -> Array:
    """The clarity and the size of the pooled rhythm: a change is likelier where they are high.

    Both come from the fit in which nothing changes, with one variance for all that it leaves. The
    test's own variance, if low by chance, would raise the clarity and the statistic together.
    """
    scales = np.array([[np.median(wave.noise)] for wave in waves])
    each_df, own = np.array([wave.df for wave in waves]), np.array([wave.noise for wave in waves])
    ratios = np.average(own / scales, axis=0, weights=each_df) * scales / own
    waves = [
        wave._replace(covariance=wave.covariance * ratio[:, None, None])
        for wave, ratio in zip(waves, ratios, strict=True)
    ]
    common, df = pooled(waves), each_df.sum(axis=0)
    noise = (df + _wald_of_waves(waves, all_equal(len(waves)))[0]) / (df + 2 * len(waves) - 2)
    clarity, size = np.sqrt(common.wald / noise), np.hypot(*common.wave.T)
    return np.array(
        [CLEAREST * np.tanh(clarity / CLEAREST), np.log(size + np.median(size) + 1e-300)]
    )


def p_of_waves(waves: Sequence[CosinorFit], contrasts: Array) -> Array:
    """Against these contrasts of the conditions being 0, in amplitude and peak together."""
    if waves[0].pulls is None:
        return _wald_of_waves(waves, contrasts)[1]
    # Subjects vary in amplitude along the mean wave, and in phase across it, by different amounts.
    angle = np.arctan2(*np.sum([wave.wave for wave in waves], axis=0).T[::-1])
    (first, one), (second, other) = (
        _between_subjects(waves, [along(wave, angle + turn) for wave in waves], contrasts)
        for turn in (0, np.pi / 2)
    )
    terms, df = len(contrasts), np.maximum(np.minimum(one.df, other.df), 2)
    # Brown's (1975) sum of dependent chi-squares, less the correlation that chance gives.
    square = (one.errors * other.errors).sum(axis=(1, 2)) ** 2
    square /= one.variance * other.variance + 1e-300
    scale = 1 + np.maximum(df * square - 1, 0) / (df - 1)
    total = chdtri(terms, np.maximum([first, second], SMALLEST_P)).sum(axis=0)
    return chdtrc(2 * terms / scale, total / scale)


def p_of_equal(waves: Sequence[CosinorFit], measures: Sequence[Measure]) -> Array:
    """Against the same value of a measure in every condition."""
    contrasts = all_equal(len(waves))
    if waves[0].pulls is not None:
        return _between_subjects(waves, measures, contrasts)[0]
    values = np.array([own.value for own in measures])[:, :, None]
    own, shared = _variances(waves, measures)[:, :, None, None], _shared(waves, measures)
    return _wald(values, own, shared[:, :, None], waves, contrasts)[1]


def error_of_difference(
    waves: Sequence[CosinorFit], measures: Sequence[Measure]
) -> tuple[Array, Array]:
    """For two conditions: the standard error, and its degrees of freedom."""
    if waves[0].pulls is None:
        variances, df = _variances(waves, measures), np.array([wave.df for wave in waves])
        total = variances.sum(axis=0)
        shared = (np.diff(_shared(waves, measures), axis=0)[0] ** 2).sum(axis=1)
        return np.sqrt(total + shared), 1 / ((variances / total) ** 2 / df).sum(axis=0)
    variance, df, _ = _steadied(waves, measures, all_equal(2))
    return np.sqrt(2 * variance), df


def _variances(waves: Sequence[CosinorFit], measures: Sequence[Measure]) -> Array:
    return np.array([w.variance(m.gradient) for w, m in zip(waves, measures, strict=True)])


def _shared(waves: Sequence[CosinorFit], measures: Sequence[Measure]) -> Array:
    return np.array(
        [
            np.einsum("rt,rts->rs", own.gradient, wave.shared[:, : own.gradient.shape[1]])
            for wave, own in zip(waves, measures, strict=True)
        ]
    )


def _between_subjects(
    waves: Sequence[CosinorFit], measures: Sequence[Measure], contrasts: Array
) -> tuple[Array, ClusterVariance]:
    """The ANOVA-type test (Brunner, Dette and Munk 1997), which needs only two subjects a group."""
    variance, df, found = _steadied(waves, measures, contrasts)
    values = np.array([own.value for own in measures])
    squares = ((np.linalg.pinv(contrasts) @ (contrasts @ values)) ** 2).sum(axis=0)
    return fdtrc(found.dimensions, df, squares / variance), found


def _steadied(
    waves: Sequence[CosinorFit], measures: Sequence[Measure], contrasts: Array
) -> tuple[Array, Array, ClusterVariance]:
    """The subjects' scatter, drawn towards that of rows of like level and amplitude."""
    pulls = [w.pulls.along(m.gradient) for w, m in zip(waves, measures, strict=True) if w.pulls]
    found = cluster_robust_variance(pulls, contrasts)
    least = 1e-6 * _variances(waves, measures).mean(axis=0)
    unit = np.mean([(own.gradient**2).sum(axis=1) for own in measures], axis=0)
    own, df = np.where(found.variance > least, found.variance / unit, 0), found.df
    if (own > 0).sum() >= FEWEST_ROWS:
        level = np.mean([wave.coefficients[:, 0] for wave in waves], axis=0)
        usual = variance_prior(own, df, level).variance
        power = np.mean([wave.amplitude**2 for wave in waves], axis=0) / usual + 1e-12
        strongest = power >= np.quantile(power, 1 - STRONGEST)
        usual *= 1 + power * np.median((own / usual / power)[strongest])
        prior = variance_prior(own / usual, df, np.log(power), MOST_PRIOR_DF)
        own, df = prior.robust(own / usual, df).moderate(own / usual, df)
        own *= usual
    return np.maximum(own * unit, least), df, found


def _wald_of_waves(waves: Sequence[CosinorFit], contrasts: Array) -> Array:
    parts = [(wave.wave, wave.wave_covariance, wave.shared[:, WAVE]) for wave in waves]
    values, covariances, shared = map(np.array, zip(*parts, strict=True))
    return _wald(values, covariances, shared, waves, contrasts)


def _wald(
    values: Array, covariances: Array, shared: Array, waves: Sequence[CosinorFit], contrasts: Array
) -> Array:
    """The statistics and their p-values. `values` is conditions by rows by terms."""
    df, terms = np.array([wave.df for wave in waves]), values.shape[2]
    size, found = len(contrasts) * terms, np.empty((2, values.shape[1]))
    wide = np.kron(contrasts, np.eye(terms))
    blocks = wide.reshape(size, -1, terms)
    pairs = np.einsum("aci,bcj->cijab", blocks, blocks).reshape(-1, size**2)
    for rows in row_blocks(values.shape[1], size**2):
        own, gaps = covariances[:, rows], np.hstack(list(values[:, rows])) @ wide.T
        covariance = (np.hstack(list(own.reshape(*own.shape[:2], -1))) @ pairs).reshape(
            -1, size, size
        )
        weights = _inverse(covariance)
        shares = (weights.reshape(len(gaps), -1) @ pairs.T).reshape(len(gaps), -1, terms, terms)
        if shared.size:
            root = wide @ np.hstack(list(shared[:, rows]))
            weights = _inverse(covariance + root @ root.transpose(0, 2, 1))
        wald = np.einsum("ri,rij,rj->r", gaps, weights, gaps)
        found[:, rows] = wald, _welch(wald, size, shares.swapaxes(0, 1) @ own, df[:, rows])
    return found


def _welch(wald: Array, terms: int, shares: Array, df: Array) -> Array:
    """A scaled F with the statistic's mean and variance, to first order in 1 / df.

    `shares` say how far each condition's estimated variance moves the statistic.
    """
    square_traces = (np.einsum("crij,crji->cr", shares, shares) / df).sum(axis=0)
    squared_traces = (np.einsum("crii->cr", shares) ** 2 / df).sum(axis=0)
    effective = terms * (terms + 2) / (squared_traces + 2 * square_traces)
    ratio = np.maximum(wald, 0) / (terms + 2 * square_traces - 2 * terms / effective)
    return fdtrc(terms, effective, ratio)


def _inverse(matrices: Array) -> Array:
    """LAPACK is slow on many tiny matrices. These are symmetric."""
    if matrices.shape[-1] != 2:
        return 1 / matrices if matrices.shape[-1] == 1 else np.linalg.inv(matrices)
    determinant = matrices[..., :1, :1] * matrices[..., 1:, 1:] - matrices[..., :1, 1:] ** 2
    return matrices[..., ::-1, ::-1] * [[1, -1], [-1, 1]] / determinant
