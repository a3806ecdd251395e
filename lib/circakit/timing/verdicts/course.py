"""The shift and the strength of a group that was collected around the clock."""

from math import hypot, tau
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, fdtri, ndtri, stdtrit

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_difference
from circakit.stats.cosine import cosine_design
from circakit.timing.shipped.mixture import CLOCK_HARMONICS
from circakit.timing.shipped.model import UsualClock
from circakit.timing.verdicts.axes import (
    UPPER_QUANTILE,
    ClockAxes,
    ShiftAndStrength,
    harmonic_terms,
    moderate_covariance,
)

# With fewer degrees of freedom left than this, the second harmonic stays in the noise.
FEWEST_NOISE_DF = 3
# Two groups treated alike differ by about this much more than their samples' scatter shows.
ALIKE_SHIFT_SD_H = 0.25
FINE_SHIFT_GRID = np.arange(-DAY_H / 2, DAY_H / 2, 0.05)
# The step of the central difference that gives the curve's derivative by the shift.
DERIVATIVE_STEP_H = 0.01
HOURS_PER_RADIAN = DAY_H / tau


class ClockFit(NamedTuple):
    """A time course's clock against the model's, as a vector of length `strength`.

    The vector's angle is the shift. An error along it changes the strength, and one across it
    changes the shift.
    """

    strength: float
    shift_h: float
    se_along: float
    se_across: float
    df: int
    p_value: float  # Against a strength of 0.

    @property
    def shift_se_h(self) -> float:
        """The standard error of the shift, by the delta method."""
        return HOURS_PER_RADIAN * self.se_across / self.strength

    @property
    def strength_margin(self) -> float:
        """The 90% margin of error of the strength."""
        return self._t_quantile * self.se_along

    @property
    def shift_margin_h(self) -> float:
        """The 90% margin of error of the shift: half a day if the vector could point any way."""
        sine = self._t_quantile * self.se_across / self.strength
        return float(HOURS_PER_RADIAN * np.arcsin(sine)) if sine < 1 else DAY_H / 2

    @property
    def _t_quantile(self) -> float:
        return float(stdtrit(self.df, UPPER_QUANTILE))


def fit_time_course(axes: ClockAxes, profiles: Array, times: Array) -> ClockFit:
    """Fit profile = baseline + strength * rhythm(time + shift), by generalised least squares.

    `profiles` is (samples, genes). Each gene's baseline is free, and two times of day are enough.
    The shift is found on a grid. The errors come from the model linearised there, with the noise
    that the samples show, and the p-value from a Wald F test on 2 degrees of freedom.
    """
    # Only the few directions that the rhythm spans say anything about the clock.
    basis = np.linalg.qr(axes.rhythm.T)[0]
    scores = axes.whiten(profiles) @ basis  # (samples, directions)
    rhythm = axes.rhythm @ basis

    curves = _shifted_curves(rhythm, times, FINE_SHIFT_GRID)
    shift = FINE_SHIFT_GRID[np.argmax(curves @ scores.ravel() / np.linalg.norm(curves, axis=1))]
    nearby = shift + np.array([-DERIVATIVE_STEP_H, 0, DERIVATIVE_STEP_H])
    before, curve, after = _shifted_curves(rhythm, times, nearby)
    strength = max(float(curve @ scores.ravel() / (curve @ curve)), 1e-6)

    slope_per_radian = (after - before) / (2 * DERIVATIVE_STEP_H) * HOURS_PER_RADIAN
    # Each of the two estimates, along and across, is a weighted sum of the scores.
    weights = np.linalg.pinv(np.column_stack([curve, slope_per_radian])).reshape(2, *scores.shape)
    noise, df = _noise_covariance(scores, times)
    covariance = np.einsum("aij,jk,bik->ab", weights, noise, weights)
    se_along, se_across = np.sqrt(np.diag(covariance))
    f_statistic = strength**2 * np.linalg.inv(covariance)[0, 0] / 2
    return ClockFit(strength, shift, se_along, se_across, df, float(fdtrc(2, df, f_statistic)))


def against_reference(fit: ClockFit, reference: ClockFit) -> ShiftAndStrength:
    """Compare two time courses: the difference of their shifts, and the ratio of their strengths.

    Margins of error add in quadrature, that of the ratio by the delta method.
    """
    shift = float(circular_difference(np.array(fit.shift_h), reference.shift_h))
    alike_margin = ndtri(UPPER_QUANTILE) * ALIKE_SHIFT_SD_H
    shift_margin = hypot(fit.shift_margin_h, reference.shift_margin_h, alike_margin)
    ratio = fit.strength / reference.strength
    margin = np.hypot(fit.strength_margin, ratio * reference.strength_margin) / reference.strength
    return ShiftAndStrength(
        *_shift_interval(shift, shift_margin),
        strength=ratio,
        strength_low=max(ratio - margin, 0),
        strength_high=ratio + margin,
    )


def against_usual_clock(fit: ClockFit, usual: UsualClock) -> ShiftAndStrength:
    """Compare a time course with the model, allowing for how much healthy studies differ."""
    z = ndtri(UPPER_QUANTILE)
    shift_margin = np.hypot(fit.shift_margin_h, z * usual.shift_sd_h)
    # Studies' strengths differ by a factor, so the interval reaches further up than down.
    factor = np.exp(z * usual.log_strength_sd)
    below = np.hypot(fit.strength_margin, fit.strength * (1 - 1 / factor))
    above = np.hypot(fit.strength_margin, fit.strength * (factor - 1))
    return ShiftAndStrength(
        *_shift_interval(fit.shift_h, shift_margin),
        strength=fit.strength,
        strength_low=max(fit.strength - below, 0),
        strength_high=fit.strength + above,
    )


def strength_without_times(
    axes: ClockAxes, profiles: Array, reference: Array | None, usual: UsualClock
) -> ShiftAndStrength:
    """Estimate the strength of a group that was collected around the clock at unknown times.

    It is the ratio of the group's standard deviation in the plane of the cycle to the reference's,
    or else to the model's, with an F interval. Noise counts as strength, and there is no shift.
    """
    if reference is None:
        reference_variance = (axes.rhythm[:2] ** 2).sum() / 2
        reference_df = 1e6  # The model's variance has no sampling error.
        log_sd_between_studies = usual.log_strength_sd
    else:
        reference_variance = _variance_in_plane(axes, reference)
        reference_df = 2 * len(reference) - 2
        log_sd_between_studies = 0
    strength = float(np.sqrt(_variance_in_plane(axes, profiles) / reference_variance))
    quantiles = fdtri(reference_df, 2 * len(profiles) - 2, [1 - UPPER_QUANTILE, UPPER_QUANTILE])
    log_margins = np.hypot(np.log(quantiles) / 2, ndtri(UPPER_QUANTILE) * log_sd_between_studies)
    low, high = strength * np.exp(log_margins * [-1, 1])
    return ShiftAndStrength(strength=strength, strength_low=low, strength_high=high)


def _shifted_curves(rhythm: Array, times: Array, shifts: Array) -> Array:
    """Return the centred rhythm at `times` under each shift, as (shifts, samples * directions)."""
    curves = harmonic_terms(shifts[:, None] + times) @ rhythm
    return (curves - curves.mean(axis=1, keepdims=True)).reshape(len(shifts), -1)


def _noise_covariance(scores: Array, times: Array) -> tuple[Array, int]:
    """Estimate the covariance of the scores' noise, and its degrees of freedom with the prior's.

    Noise is what a free harmonic regression leaves, so an unusual waveform does not count as noise.
    """
    for harmonics in (CLOCK_HARMONICS, 1):
        design = cosine_design(times, DAY_H, harmonics, intercept=True).T
        coefficients, _, rank, _ = np.linalg.lstsq(design, scores, rcond=1e-6)
        df = len(times) - int(rank)
        if df >= FEWEST_NOISE_DF:
            break
    return moderate_covariance(scores - design @ coefficients, df), df + 1


def _variance_in_plane(axes: ClockAxes, profiles: Array) -> float:
    return float((axes.whiten(profiles) @ axes.cycle_plane()).var(axis=0, ddof=1).sum())


def _shift_interval(shift: float, margin: float) -> tuple[float, float, float]:
    margin = min(margin, DAY_H / 2)
    return shift, shift - margin, shift + margin
