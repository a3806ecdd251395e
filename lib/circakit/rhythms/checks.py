"""Samples that fit another time far better than their own, or fit none.

Each sample is set against cosines fitted to the others. Genes are not independent witnesses, since
a whole animal can run early or late, so the yardstick is how far the other samples stray.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtri, stdtrit

from circakit.rhythms.fits import Periods
from circakit.rhythms.relabelling import common_period, design_of, unswapped
from circakit.stats.arrays import Array, row_means
from circakit.stats.circular import distance, signed_gap
from circakit.stats.multiple_testing import q_values
from circakit.stats.regression import regress

FITS, OTHER_TIME, NO_TIME, UNCHECKED = "ok", "fits_another_time", "fits_no_time", "not_checked"

FEWEST_SAMPLES, FEWEST_ROWS, FEWEST_FREE, MOST_SET_ASIDE = 8, 5, 3, 12
# With fewer samples a swap is usually missed, so that finding none means little.
FEWEST_TO_CLEAR = 12
# The rows that tell the time, those that show a sample's noise, and those searched more closely.
CLEAREST, TYPICAL, SCANNED = 100, 1500, 3000
SWAPPED = 2
# A row has weight if it is rhythmic at this level without the sample in question.
WITNESS_P = 0.01
# Chords of a clock face of radius 1. A stray sample is 3 h in 24 from its place, and over 1 h
# beyond the furthest that a clean study's samples would reach but for CHANCE.
FAR, SURELY, CHANCE = 0.765, 0.3, 0.05
# Replicates that agree, within this share of a cycle of their label, show a waveform's skew.
SKEW = 0.2
# A sample that fits nothing has residuals this many times the median sample's, and stands out.
NOISY, NOISY_SDS = 3.0, 5.0
# As a share of a row's SD.
NEGLIGIBLE = 0.05
_TURNS = np.linspace(0, 1, 96, endpoint=False)[1:]


class Verdicts(NamedTuple):
    status: Array
    best_time_h: Array  # Within half a cycle of the sample's own; NaN if it was not checked.


class _Residuals(NamedTuple):
    """Rows by samples, each from a fit without that sample."""

    errors: Array
    waves: Array  # With the cosine's and the sine's coefficient on a first axis.
    weights: Array
    spread: Array  # Of each sample's errors, in units of the noise.


class _Judgement(NamedTuple):
    suspicion: Array
    astray: Array
    noisy: Array
    turn: Array  # From the sample's own time to its best, in cycles.
    at_home: Array  # Whether it is much nearer to that time than to its own.


def check_samples(values: Array, times: Array, periods: Periods) -> Verdicts:
    """`values` are the rows of one condition that vary."""
    most_gaps = min(len(times) // 4, (len(times) - FEWEST_SAMPLES) // 2)
    values = values[np.isnan(values).sum(axis=1) <= most_gaps]
    if len(times) < FEWEST_SAMPLES or len(values) < FEWEST_ROWS:
        return Verdicts(np.full(len(times), UNCHECKED), np.full(len(times), np.nan))
    values = (values - row_means(values)) / np.nanstd(values, axis=1, keepdims=True)
    filled, drift = np.nan_to_num(_evenly(values, SCANNED)), periods.can_tell_drift(times)
    period = common_period(filled, times, periods.middle, drift)
    likely = unswapped(filled, times, period, drift)
    status, best = _check_each(values, likely, period, drift)
    swapped = (likely != times) & (status != NO_TIME) & (distance(best, times, period) > period / 8)
    status = np.select(
        [swapped, (likely != times) & (status == OTHER_TIME)], [OTHER_TIME, FITS], status
    )
    return Verdicts(status, times + signed_gap(best, times, period))


def _check_each(values: Array, times: Array, period: float, drift: bool) -> Verdicts:
    cycles = (times - times.mean()) / period
    design = design_of(cycles, drift)
    rhythmic, suspects = _clearest_rhythms(values, design)
    typical = _evenly(values, TYPICAL)
    kept = _sound_samples(rhythmic, typical, design, suspects)
    final = _judge(rhythmic, typical, design, kept)

    rhythms = q_values(regress(values[:, kept], design[kept, :2].T).p_value) < 0.05
    timed = rhythms.sum() >= FEWEST_ROWS
    astray, replicates = ~kept & final.astray & timed, np.unique(times, return_inverse=True)[1]
    agreeing = np.bincount(replicates, astray & (np.abs(final.turn) < SKEW))
    astray &= ((agreeing < 2) | (agreeing < np.bincount(replicates)))[replicates]
    moved, relabelled = astray & final.at_home, design.copy()
    relabelled[moved, :2] = design_of(cycles + final.turn, drift)[moved, :2]
    noisy = ~kept & _noise(typical, relabelled, kept)[1]
    cleared = timed and len(times) >= FEWEST_TO_CLEAR
    status = np.select(
        [noisy, moved, astray], [NO_TIME, OTHER_TIME, NO_TIME], FITS if cleared else UNCHECKED
    )
    return Verdicts(status, times + final.turn * (period if timed else np.nan))


def _evenly(values: Array, most: int) -> Array:
    return values[:: -(-len(values) // most)]


def _clearest_rhythms(values: Array, design: Array) -> tuple[Array, Array]:
    """The rows, and the samples that spoil them most.

    Rows are ranked without their worst two samples, since a swap would hide the best of them.
    """
    values = values[np.argsort(_trimmed_squares(values, design), kind="stable")[:SCANNED]]
    trimmed, rows = values.copy(), np.arange(len(values))
    fit = regress(trimmed, design.T[:-1])
    for _ in range(SWAPPED):
        trimmed[rows, np.nanargmax(np.abs(fit.residuals), axis=1)] = np.nan
        fit = regress(trimmed, design.T[:-1])
    variance = (fit.rss + 1e-2) / np.maximum(fit.df_residual, 1e-3)
    best = np.argsort(-(fit.coefficients[:, :2] ** 2).sum(axis=1) / variance, kind="stable")
    best = best[:CLEAREST]
    errors = values[best] - fit.coefficients[best] @ design.T[:-1] - fit.intercept[best, None]
    harm = np.nansum(np.log1p(errors**2 / variance[best, None] / 4), axis=0)
    return values[best], np.argsort(-harm, kind="stable")[:SWAPPED]


def _trimmed_squares(values: Array, design: Array) -> Array:
    """A quick guess at each row's residuals without its worst samples, from one shared fit."""
    basis, rows = np.linalg.qr(design)[0], np.arange(len(values))
    left = np.nan_to_num(values)
    left -= left @ basis @ basis.T
    for _ in range(SWAPPED):
        worst = np.abs(left).argmax(axis=1)
        error = left[rows, worst] / np.maximum(1 - (basis[worst] ** 2).sum(axis=1), 1e-6)
        left += error[:, None] * basis[worst] @ basis.T
        left[rows, worst] = 0
    return (left**2).sum(axis=1)


def _sound_samples(rhythmic: Array, typical: Array, design: Array, suspects: Array) -> Array:
    """Rosner's search: two bad samples hide each other, so go on past one that looks innocent."""
    kept = np.ones(len(design), dtype=bool)
    sound, worst = kept.copy(), suspects[0]
    most = min(len(design) // 3, len(design) - design.shape[1] - FEWEST_FREE, MOST_SET_ASIDE)
    for turn in range(1, most + 1):
        kept[worst] = False
        judgement = _judge(rhythmic, typical, design, kept)
        if judgement.astray[worst] or judgement.noisy[worst]:
            sound = kept.copy()
        worst = suspects[turn] if turn < SWAPPED else np.argmax(judgement.suspicion * kept)
    return sound


def _judge(rhythmic: Array, typical: Array, design: Array, kept: Array) -> _Judgement:
    fit, face = _left_out(rhythmic, design, kept), design[:, 0] + 1j * design[:, 1]
    # The offset of each sample from its own place on the clock face, by weighted least squares.
    metric = np.einsum("agi,bgi->iab", fit.waves * fit.weights, fit.waves) + 1e-9 * np.eye(2)
    pull = np.einsum("agi,gi->ia", fit.waves, fit.weights * np.nan_to_num(fit.errors))
    offset = np.linalg.solve(metric, pull[:, :, None])[:, :, 0]
    jump = face[:, None] * (np.exp(2j * np.pi * _TURNS) - 1)
    jumps = np.stack([jump.real, jump.imag], axis=2)
    toward = jumps @ metric
    length = (toward * jumps).sum(axis=2)
    along = toward / length[:, :, None]
    share = (along @ offset[:, :, None])[:, :, 0]

    scaled = offset / fit.spread[:, None] * kept[:, None]
    squares = scaled[:, :, None] * scaled[:, None]
    others = (squares.sum(axis=0) - squares) / (kept.sum() - kept)[:, None, None]
    # Few samples can agree by luck, but none is placed more surely than its rows' noise allows.
    others += np.linalg.inv(metric)
    usual = np.sqrt(np.abs(((along @ others) * along).sum(axis=2))) * fit.spread[:, None]
    freedom = kept.sum() - design.shape[1] - 1
    reach = share * np.abs(jump)
    doubt = usual * np.abs(jump) * stdtrit(freedom, 1 - CHANCE / len(design) / 2)

    gain = (2 * share - 1) * length
    best, gain = gain.argmax(axis=1), gain.max(axis=1)
    far = np.abs(jump[np.arange(len(best)), best]) >= FAR
    ratio, noisy = _noise(typical, design, kept)
    return _Judgement(
        suspicion=np.maximum(reach.max(axis=1) / fit.spread / FAR, ratio / NOISY),
        astray=((reach >= FAR) & (reach - doubt > SURELY)).any(axis=1),
        noisy=noisy,
        turn=np.where(gain > 0, signed_gap(_TURNS[best], 0, 1), 0),
        at_home=far & (gain > 0.75 * (pull * offset).sum(axis=1)),
    )


def _left_out(values: Array, design: Array, kept: Array) -> _Residuals:
    present, values = ~np.isnan(values), _without_gaps(values, design, kept)
    inverse = np.linalg.inv(design[kept].T @ design[kept] + 1e-9 * np.eye(design.shape[1]))
    coefficients = values[:, kept] @ design[kept] @ inverse
    residuals, influence = values - coefficients @ design.T, design @ inverse
    leverage = (influence * design).sum(axis=1)
    remaining = np.maximum(1 - leverage * kept, 1e-6)
    errors = residuals / remaining
    waves = coefficients.T[:2, :, None] - errors * (influence.T[:2] * kept)[:, None]
    freedom = np.maximum(kept.sum() - kept - design.shape[1], 1)
    squares = (residuals[:, kept] ** 2).sum(axis=1, keepdims=True) - residuals * errors * kept
    variance, power = np.maximum(squares, 0) / freedom + 1e-4, (waves**2).sum(axis=0)

    own = influence[:, :2, None] * influence[:, None, :2] * (kept / remaining)[:, None, None]
    precision = np.linalg.inv(inverse[:2, :2] + own)
    f = np.einsum("agi,iab,bgi->gi", waves, precision, waves) / 2 / variance
    cut = fdtri(2, freedom, 1 - WITNESS_P)
    # No row counts for more than a clean rhythm does, however small its noise happens to be.
    weights = present * (1 - cut / np.maximum(f, cut)) / (variance + power / 20)
    spread = np.sqrt(np.where(kept, 1 / remaining, 1 + leverage))
    return _Residuals(np.where(present, errors, np.nan), waves, weights, spread)


def _without_gaps(values: Array, design: Array, kept: Array) -> Array:
    """A missing value becomes the fitted one, which leaves the fit as it is."""
    filled, rows = values.copy(), np.isnan(values).any(axis=1)
    fit = regress(values[rows][:, kept], design[kept, :-1].T)
    fitted = fit.coefficients @ design.T[:-1] + fit.intercept[:, None]
    filled[rows] = np.where(np.isnan(values[rows]), fitted, values[rows])
    return filled


def _noise(values: Array, design: Array, kept: Array) -> tuple[Array, Array]:
    """Each sample's residuals against the median sample's, and whether they are far too large."""
    fit = _left_out(values, design, kept)
    size = np.abs(fit.errors) / fit.spread
    usual = np.sqrt(row_means(size[:, kept] ** 2)) + NEGLIGIBLE
    # A capped mean, since the median of coarse values is often 0.
    relative = np.where(np.isnan(size).all(axis=0), 0, np.minimum(size / usual, 10))
    level = np.log(np.nanmean(np.maximum(relative, 0.2), axis=0))
    level -= np.median(level[kept])
    # The second is about the standard error of that level.
    sd = max(1.4826 * np.median(np.abs(level[kept])), 1 / np.sqrt(len(values)))
    return np.exp(level), level > max(np.log(NOISY), NOISY_SDS * sd)
