"""Find the samples of one condition that fit another time far better than their own, or fit none.

Genes are not independent witnesses, since a whole animal can run early or late, so the yardstick
for a sample's distance from its label is how far the other samples stray from theirs.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import fdtri

from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.qc.placement import (
    SHORTLISTED_ROWS,
    TIMING_ROWS,
    Placement,
    cosine_f_statistics,
    place_samples,
)
from circakit.rhythms.qc.relabelling import best_labellings, time_point_swaps
from circakit.stats.arrays import Array, row_means
from circakit.stats.cosine import cosine_design
from circakit.stats.multiple_testing import q_values
from circakit.stats.regression import regress

# A sample's status.
FITS_STATED_TIME = "ok"
FITS_ANOTHER_TIME = "fits_another_time"
FITS_NO_TIME = "fits_no_time"
NOT_CHECKED = "not_checked"

# With fewer samples, none can be left out.
FEWEST_SAMPLES_TO_CHECK = 8
# With fewer samples a swap is usually missed, so none is called "ok".
FEWEST_SAMPLES_TO_CLEAR = 12
# It takes this many rhythmic rows, at this false discovery rate, to tell the time.
FEWEST_RHYTHMIC_ROWS, RHYTHMIC_ROW_FDR = 5, 0.05
# The outlier test's level over all the samples: half of 5%, as a scatter without suspects runs low.
SAMPLE_TEST_LEVEL = 0.025
# In cycles. Healthy animals stray by up to 3 h in 24, however well the others agree.
HEALTHY_SHIFT = 1 / 8
# Residuals this many times the median sample's are a failed sample's, not biology's.
FAILED_NOISE_RATIO = 3.0
# These rows are enough to show the period, a swapped time point, and each sample's noise.
ROWS_TO_CHECK_SAMPLES = 4000
# A cell culture runs free: these multiples of the middle period are tried, 20 to 28 h for 24.
FREE_RUNNING_RATIOS = np.linspace(5 / 6, 7 / 6, 17)
# Rhythms share one phase if, at right angles to it, their mean t squared is under this (noise
# gives 1), and the table's second principal component is under this share of its first.
ONE_PHASE_T_SQUARED, ONE_PHASE_SHARE = 3.0, 0.15


class SampleVerdicts(NamedTuple):
    """The outcome of checking one condition's samples. Each array is (samples,)."""

    status: Array
    best_time_h: Array  # Within half a cycle of the stated time; NaN without rhythms to tell it.


def check_samples(values: Array, times: Array, periods: PeriodRange) -> SampleVerdicts:
    """Check each sample's values against its stated time.

    `values` (rows, samples) are the rows of one condition that vary, and `times` are in hours.
    """
    n_samples = len(times)
    unknown_times = np.full(n_samples, np.nan)
    most_missing = min(n_samples // 4, (n_samples - FEWEST_SAMPLES_TO_CHECK) // 2)
    values = values[np.isnan(values).sum(axis=1) <= most_missing]
    if n_samples < FEWEST_SAMPLES_TO_CHECK or len(values) < FEWEST_RHYTHMIC_ROWS:
        return SampleVerdicts(np.full(n_samples, NOT_CHECKED), unknown_times)
    values = (values - row_means(values)) / np.nanstd(values, axis=1, keepdims=True)
    subset = np.nan_to_num(_thin_rows(values, ROWS_TO_CHECK_SAMPLES))
    drift = periods.can_tell_drift(times)

    # 1. Put the times in cycles: of the study's own period, if it is long enough to show one.
    cycles = (times - times.mean()) / periods.middle
    if np.ptp(cycles) >= 1.5:
        free_running = [cycles / ratio for ratio in FREE_RUNNING_RATIOS]
        cycles = best_labellings(subset, cycles, free_running, drift)[0]
    # 2. Rhythms of one phase cannot tell the time, so then only the samples' noise is checked.
    if _share_one_phase(subset, cycles, drift):
        noisy = _noisy_samples(values, cosine_design(cycles, 1, drift=drift))
        return SampleVerdicts(np.where(noisy, FITS_NO_TIME, NOT_CHECKED), unknown_times)
    # 3. See whether two whole time points were swapped.
    best, *ties = best_labellings(subset, cycles, time_point_swaps(cycles, HEALTHY_SHIFT), drift)
    # 4. Judge each sample against the rhythms of the best labelling.
    status, shift = _judge_samples(values, cycles, best, drift)
    # Time could as well run backwards, so two swaps can fit alike. Both are named.
    for labelling in ties:
        moved = labelling != cycles
        tied_status, tied_shift = _judge_samples(values, cycles, labelling, drift)
        status[moved], shift[moved] = tied_status[moved], tied_shift[moved]
    return SampleVerdicts(status, times + shift * np.ptp(times) / np.ptp(cycles))


def _share_one_phase(values: Array, cycles: Array, drift: bool) -> bool:
    """Tell whether the rhythms all peak together or in antiphase, as replicate wells do."""
    fit = regress(values, cosine_design(cycles, 1, drift=drift))
    rows = np.argsort(-cosine_f_statistics(fit))[:TIMING_ROWS]
    waves = fit.coefficients[rows, -2:]
    minor_axis = np.linalg.eigh(waves.T @ waves).eigenvectors[:, 0]
    unscaled_variance = fit.unscaled_covariance[:, -2:, -2:] @ minor_axis @ minor_axis
    variance = unscaled_variance * fit.rss / fit.df_residual
    if np.mean((waves @ minor_axis) ** 2 / (variance[rows] + 1e-12)) > ONE_PHASE_T_SQUARED:
        return False
    # A swap can hide the second phase from the fit, but not from PCA, which needs no labels.
    eigenvalues = np.linalg.svdvals(_thin_rows(values, SHORTLISTED_ROWS)) ** 2
    first, second = eigenvalues[:2] - np.median(eigenvalues)  # The median is the noise's part.
    return bool(second < ONE_PHASE_SHARE * first)


def _judge_samples(values: Array, stated: Array, likely: Array, drift: bool) -> tuple[Array, Array]:
    """Return each sample's status, and its shift in cycles from its `stated` time.

    The rhythms are fitted at the `likely` times, which differ only if time points were swapped.
    """
    n_samples = len(stated)
    placement = place_samples(values, likely, drift)
    position, suspect = placement.position, placement.suspect
    radius, limit = _radius_and_outlier_limit(placement, likely)

    # Turn and scale each position so that it is 1 for a sample that is on time. A rhythm stronger
    # than usual is no fault, so a sample outside the circle is put on it.
    relative = position * np.exp(-2j * np.pi * stated) / np.maximum(np.abs(position), radius)
    shift = np.angle(relative) / (2 * np.pi)
    distance = np.abs(relative - 1)

    design = cosine_design(likely, 1, drift=drift)
    design[-2:, suspect] = cosine_design(stated + shift, 1)[:, suspect]
    rhythmic = q_values(regress(values, design[-2:]).p_value) < RHYTHMIC_ROW_FDR
    can_tell_time = rhythmic.sum() >= FEWEST_RHYTHMIC_ROWS

    healthy_distance = 2 * np.sin(np.pi * HEALTHY_SHIFT)  # The chord of that arc.
    is_outlier = can_tell_time & (distance > np.maximum(limit, healthy_distance))
    on_circle = 1 - np.abs(relative) < distance / 2
    # To be "ok" it must be near its label, and the test must have been able to catch a sample from
    # the opposite time, which is a distance of 2 away.
    near_label = np.abs(shift) < 2 * HEALTHY_SHIFT
    cleared = can_tell_time & near_label & (limit < 2) & (n_samples >= FEWEST_SAMPLES_TO_CLEAR)
    status = np.select(
        [_noisy_samples(values, design), is_outlier & on_circle, is_outlier, cleared],
        [FITS_NO_TIME, FITS_ANOTHER_TIME, FITS_NO_TIME, FITS_STATED_TIME],
        NOT_CHECKED,
    )
    if not can_tell_time:
        return status, np.full(n_samples, np.nan)
    return status, shift


def _radius_and_outlier_limit(placement: Placement, cycles: Array) -> tuple[float, Array]:
    """Return the clock face's radius, and how many radii each sample may lie from its label.

    The limit, (samples,), is that of a Bonferroni outlier test on the unsuspected samples' scatter.
    """
    trusted = ~placement.suspect
    # Predictions shrink towards the centre, so the radius is that of a typical sample.
    relative = (placement.position * np.exp(-2j * np.pi * cycles))[trusted]
    radius = max(np.median(relative.real), 1e-9)
    scatter = np.mean(np.abs(relative / radius - 1) ** 2) / 2
    # A sample that fits its rows worse than most, or lacks many of them, is placed less surely.
    inflation = np.maximum(placement.misfit / (np.median(placement.misfit) + 1e-12), 1)
    variance = np.maximum(scatter * inflation, placement.variance)
    df = 2 * (trusted.sum() - 3)  # The fit took three terms from each of two coordinates.
    critical_f = fdtri(2, df, 1 - SAMPLE_TEST_LEVEL / len(cycles))
    return radius, np.sqrt(2 * variance * critical_f)


def _noisy_samples(values: Array, design: Array) -> Array:
    """Tell whether each sample's studentised residuals are far larger than the median sample's."""
    values = _thin_rows(values, ROWS_TO_CHECK_SAMPLES)
    weights = np.ones(values.shape[1])
    for _ in range(2):  # The second fit leaves out the samples that may have spoilt the first.
        fit = regress(values, design, weights=weights)
        # The variance is 1 - leverage for a sample in the fit, and a prediction's for one left out.
        residual_sd = np.sqrt(np.maximum(1 + fit.leverages * (1 / weights - 2), 1e-6))
        sizes = np.abs(fit.residuals) / residual_sd
        # Bounded, so that neither one wild value nor the exact zeros of coarse values decide.
        relative_sizes = np.clip(sizes / (row_means(sizes[:, weights == 1]) + 0.05), 0.2, 10)
        empty = np.isnan(sizes).all(axis=0)
        sample_noise = np.nanmean(np.where(empty, 1, relative_sizes), axis=0)
        noise_ratio = sample_noise / np.median(sample_noise)
        weights = np.where(noise_ratio > np.sqrt(FAILED_NOISE_RATIO), 1e-6, 1)
    # The log ratio's standard error is about 1 / sqrt(rows), which matters in small tables.
    return np.log(noise_ratio) > max(np.log(FAILED_NOISE_RATIO), 5 / np.sqrt(len(values)))


def _thin_rows(values: Array, most_rows: int) -> Array:
    """Keep at most `most_rows` rows, evenly spaced through the table."""
    return values[:: math.ceil(len(values) / most_rows)]
