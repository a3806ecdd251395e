"""A group's clock as the model's rhythm, turned by a shift and scaled by a strength."""

from collections.abc import Sequence
from math import hypot, tau
from typing import NamedTuple, Self

import numpy as np
from scipy.special import fdtrc, fdtri, ndtri, stdtrit

from circakit.stats.arrays import Array, row_means
from circakit.stats.circular import DAY_H, circular_difference
from circakit.stats.cosine import cosine_design
from circakit.timing.mixture import FREE_LEVEL_VARIANCE, HARMONICS
from circakit.timing.model import ClockModel, UsualClock

# The top of a 90% interval.
UPPER = 0.95
# A gene is used if each group has it in this share of its samples.
LEAST_MEASURED = 0.75
# These are enough to tell a group's tissue.
SAMPLES_FOR_TISSUE = 12
# The model's noise includes the misfit of its rhythm. This share of it counts as one more sample.
PRIOR_NOISE_SHARE = 0.3
# With fewer left over, the second harmonic stays in the noise.
FEWEST_RESIDUAL_DF = 3
# Two groups treated alike differ by about this much more than their samples' scatter shows.
ALIKE_SHIFT_SD_H = 0.25
SHIFTS = np.arange(-DAY_H / 2, DAY_H / 2, 0.05)
HOURS_PER_RADIAN = DAY_H / tau


class Estimate(NamedTuple):
    """With 90% intervals. A positive shift is a clock that is ahead."""

    shift_h: float = np.nan
    shift_low_h: float = np.nan
    shift_high_h: float = np.nan
    strength: float = np.nan
    strength_low: float = np.nan
    strength_high: float = np.nan


class ClockAxes(NamedTuple):
    """The terms of a tissue's rhythm, in coordinates where the model's noise is white."""

    tissue: str
    genes: Array
    whiten: Array
    rhythm: Array

    @classmethod
    def of(cls, model: ClockModel, groups: Sequence[Array], tissue: str | None) -> Self | None:
        """For the first group's tissue. None if the groups share too few genes."""
        shares = np.array([(~np.isnan(own)).mean(axis=0) for own in groups])
        genes = model.alone.genes & (shares >= LEAST_MEASURED).all(axis=0)
        if genes.sum() < model.fewest_genes:
            return None
        spaced = np.unique(np.linspace(0, len(groups[0]) - 1, SAMPLES_FOR_TISSUE).astype(int))
        tissue, rhythm = model.contexts(tissue).likeliest_context(groups[0][spaced])
        noise = model.cohort.covariances[0][np.ix_(genes, genes)] + FREE_LEVEL_VARIANCE
        whiten = np.linalg.inv(np.linalg.cholesky(noise)).T
        return cls(tissue, genes, whiten, rhythm[:, genes] @ whiten)

    def whitened(self, profiles: Array) -> Array:
        """A gap takes its gene's mean."""
        levels = profiles[:, self.genes]
        mean = np.nanmean(levels, axis=0)
        filled = np.where(np.isnan(levels), mean + row_means(levels - mean), levels)
        return (filled - row_means(filled)) @ self.whiten

    def plane(self) -> Array:
        """Orthonormal columns for the first harmonic, in which a day is a loop."""
        return np.linalg.qr(self.rhythm[:2].T)[0]

    def at(self, times: Array) -> Array:
        return terms_at(times) @ self.rhythm


class Wave(NamedTuple):
    strength: float
    shift_h: float
    se: float  # Of the strength.
    se_across: float  # At right angles to it, which is the error that turns the wave.
    df: int
    p_value: float

    @property
    def shift_se_h(self) -> float:
        return HOURS_PER_RADIAN * self.se_across / self.strength


def terms_at(times: Array) -> Array:
    """The harmonics along a new last axis."""
    return cosine_design(times.ravel(), DAY_H, HARMONICS).T.reshape(*times.shape, -1)


def moderated_scatter(residuals: Array, df: int) -> Array:
    """The covariance of whitened residuals, which stays usable with few or none."""
    prior = PRIOR_NOISE_SHARE * np.eye(residuals.shape[1])
    return (residuals.T @ residuals + prior) / (df + 1)


def fit_wave(axes: ClockAxes, profiles: Array, times: Array) -> Wave:
    """Each gene's baseline is free, so two times of day are enough."""
    basis = np.linalg.qr(axes.rhythm.T)[0]
    scores, rhythm = axes.whitened(profiles) @ basis, axes.rhythm @ basis

    def waves(shifts: Array) -> Array:
        values = terms_at(shifts[:, None] + times) @ rhythm
        return (values - values.mean(axis=1, keepdims=True)).reshape(len(shifts), -1)

    candidates = waves(SHIFTS)
    shift = SHIFTS[np.argmax(candidates @ scores.ravel() / np.linalg.norm(candidates, axis=1))]
    before, best, after = waves(shift + np.array([-0.01, 0, 0.01]))
    weights = np.linalg.pinv(np.column_stack([best, (after - before) / 0.02 * HOURS_PER_RADIAN]))
    strength = max(float(best @ scores.ravel() / (best @ best)), 1e-6)
    # Noise is what a free rhythm leaves, so that an unusual waveform does not count as noise.
    for harmonics in (HARMONICS, 1):
        design = cosine_design(times, DAY_H, harmonics, intercept=True).T
        fitted, _, rank, _ = np.linalg.lstsq(design, scores, rcond=1e-6)
        if (df := len(times) - int(rank)) >= FEWEST_RESIDUAL_DF:
            break
    each = weights.reshape(2, *scores.shape)
    scatter = moderated_scatter(scores - design @ fitted, df)
    covariance = np.einsum("aij,jk,bik->ab", each, scatter, each)
    statistic = strength**2 * np.linalg.inv(covariance)[0, 0] / 2
    se, se_across = np.sqrt(np.diag(covariance))
    return Wave(strength, shift, se, se_across, df + 1, float(fdtrc(2, df + 1, statistic)))


def against_reference(wave: Wave, reference: Wave) -> Estimate:
    strength = wave.strength / reference.strength
    margin = np.hypot(_t(wave) * wave.se, strength * _t(reference) * reference.se)
    margin /= reference.strength
    shift = float(circular_difference(np.array(wave.shift_h), reference.shift_h))
    alike = ndtri(UPPER) * ALIKE_SHIFT_SD_H
    return Estimate(
        *_shift_interval(shift, hypot(_turn_h(wave), _turn_h(reference), alike)),
        *(strength, max(strength - margin, 0), strength + margin),
    )


def against_usual(wave: Wave, usual: UsualClock) -> Estimate:
    """The intervals include how much healthy studies differ."""
    z, margin = ndtri(UPPER), _t(wave) * wave.se
    factor = np.exp(z * usual.log_strength_sd)
    return Estimate(
        *_shift_interval(wave.shift_h, np.hypot(_turn_h(wave), z * usual.shift_sd_h)),
        wave.strength,
        max(wave.strength - np.hypot(margin, wave.strength * (1 - 1 / factor)), 0),
        wave.strength + np.hypot(margin, wave.strength * (factor - 1)),
    )


def spread_ratio(
    axes: ClockAxes, profiles: Array, reference: Array | None, usual: UsualClock
) -> Estimate:
    """For groups collected around the clock at unknown times. Noise counts as strength."""

    def variance(own: Array) -> float:
        return float((axes.whitened(own) @ axes.plane()).var(axis=0, ddof=1).sum())

    if reference is None:
        base, df, spread = (axes.rhythm[:2] ** 2).sum() / 2, 1e6, usual.log_strength_sd
    else:
        base, df, spread = variance(reference), 2 * len(reference) - 2, 0
    strength = float(np.sqrt(variance(profiles) / base))
    sampling = np.log(fdtri(df, 2 * len(profiles) - 2, [1 - UPPER, UPPER])) / 2
    low, high = np.exp(np.hypot(sampling, ndtri(UPPER) * spread) * [-1, 1])
    return Estimate(strength=strength, strength_low=strength * low, strength_high=strength * high)


def _t(wave: Wave) -> float:
    return float(stdtrit(wave.df, UPPER))


def _turn_h(wave: Wave) -> float:
    sine = _t(wave) * wave.se_across / wave.strength
    return float(HOURS_PER_RADIAN * np.arcsin(sine)) if sine < 1 else DAY_H / 2


def _shift_interval(shift: float, margin: float) -> tuple[float, float, float]:
    margin = min(margin, DAY_H / 2)
    return shift, shift - margin, shift + margin
