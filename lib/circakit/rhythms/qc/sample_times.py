"""Find the samples of a condition that fit another time far better than their own, or fit none."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.qc.placement import (
    TIMING_ROWS,
    Placement,
    clearest_rows,
    explained_ratios,
    fill_gaps,
    place_samples,
)
from circakit.rhythms.qc.relabelling import best_labellings, time_point_swaps
from circakit.rhythms.qc.scatter import (
    HEALTHY_DISTANCE,
    HEALTHY_SHIFT,
    clock_position,
    cycles_apart,
    measure_scatter,
)
from circakit.rhythms.qc.swapped_pairs import (
    VISIBLE_POWER,
    candidate_pairs,
    confirmed_pairs,
    visible_swap_distance,
)
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.multiple_testing import q_values
from circakit.stats.regression import regress

# A sample's status.
FITS_STATED_TIME = "ok"
FITS_ANOTHER_TIME = "fits_another_time"
FITS_NO_TIME = "fits_no_time"
NOT_CHECKED = "not_checked"
# The partner of a sample that was not swapped.
NO_PARTNER = -1

# With fewer samples, none can be left out.
FEWEST_SAMPLES_TO_CHECK = 8
# With fewer samples a swap is usually missed, so none is called "ok".
FEWEST_SAMPLES_TO_CLEAR = 12
# It takes this many rhythmic rows, at this false discovery rate, to tell the time.
FEWEST_RHYTHMIC_ROWS, RHYTHMIC_ROW_FDR = 5, 0.05
# Residuals this many times the median sample's are a failed sample's, not biology's.
FAILED_NOISE_RATIO = 3.0
# A cell culture runs free: these multiples of the middle period are tried, 20 to 28 h for 24.
FREE_RUNNING_RATIOS = np.linspace(5 / 6, 7 / 6, 17)
# Rhythms share one phase if, at right angles to it, their mean t squared is under this (noise
# gives 1), and the table's second principal component is under this share of its first.
ONE_PHASE_T_SQUARED, ONE_PHASE_SHARE = 3.0, 0.15
# Samples enough to show those components, spread evenly over the study, to keep time linear.
MOST_SAMPLES_FOR_PCA = 300


class SampleVerdicts(NamedTuple):
    """The outcome of checking one condition's samples. Each array is (samples,)."""

    status: Array
    best_time_h: Array  # Within half a cycle of the stated time; NaN without rhythms to tell it.
    partner: Array  # The number of the sample that it seems to be swapped with, or `NO_PARTNER`.
    visible_error_h: Array  # The least error in its label alone that would show; NaN if none would.
    visible_swap_h: Array  # The same, for a swap with another sample.


def check_samples(values: Array, times: Array, periods: PeriodRange) -> SampleVerdicts:
    """Check each sample's values against its stated time.

    `values` (rows, samples) are the rows of one condition that vary, and `times` are in hours.
    """
    n_samples = len(times)
    most_missing = min(n_samples // 4, (n_samples - FEWEST_SAMPLES_TO_CHECK) // 2)
    values = values[np.isnan(values).sum(axis=1) <= most_missing]
    if n_samples < FEWEST_SAMPLES_TO_CHECK or len(values) < FEWEST_RHYTHMIC_ROWS:
        return _without_times(np.full(n_samples, NOT_CHECKED))
    values = _z_scores(values)

    rows, samples = _order_by_content(fill_gaps(values), times)
    verdicts = _check_in_order(values[rows].take(samples, axis=1), times[samples], periods)
    partner = np.where(verdicts.partner == NO_PARTNER, NO_PARTNER, samples[verdicts.partner])
    as_given = np.argsort(samples)
    return SampleVerdicts(*(column[as_given] for column in verdicts._replace(partner=partner)))


def _z_scores(values: Array) -> Array:
    """Standardise each row, skipping its gaps. This is several times faster than `np.nanstd`."""
    n_present = values.shape[1] - np.isnan(values).sum(axis=1)
    centred = values - (fill_gaps(values).sum(axis=1) / n_present)[:, None]
    filled = fill_gaps(centred)
    return centred / np.sqrt(np.einsum("rs,rs->r", filled, filled) / n_present)[:, None]


def _order_by_content(values: Array, times: Array) -> tuple[Array, Array]:
    """Return an order for the rows, and one for the samples by time, that the data alone decide.

    Folds are dealt, and ties broken, by position, which must not be the position in a file.
    """
    # Any summaries would do that seldom tie. The rounding hides the order in which they were added.
    samples = np.lexsort((np.einsum("rs,rs->s", values, values).round(6), times))
    rows = np.argsort(values @ np.sqrt(np.argsort(samples)))
    return rows, samples


def _check_in_order(values: Array, times: Array, periods: PeriodRange) -> SampleVerdicts:
    """Check the samples, given their z-scores `values` (rows, samples) in order of time."""
    filled = fill_gaps(values)
    drift = periods.can_tell_drift(times)

    # 1. Put the times in cycles: of the study's own period, if it is long enough to show one.
    cycles = (times - times.mean()) / periods.middle
    if np.ptp(cycles) >= 1.5:
        free_running = [cycles / ratio for ratio in FREE_RUNNING_RATIOS]
        cycles = best_labellings(filled, cycles, free_running, drift)[0]
    # 2. Rhythms of one phase cannot tell the time, so then only the samples' noise is checked.
    if _share_one_phase(filled, cycles, drift):
        noisy = _noisy_samples(values, cosine_design(cycles, 1, drift=drift))
        return _without_times(np.where(noisy, FITS_NO_TIME, NOT_CHECKED))
    # 3. See whether two whole time points were swapped.
    best, *ties = best_labellings(filled, cycles, time_point_swaps(cycles, HEALTHY_SHIFT), drift)
    # 4. Judge each sample against the rhythms of the best labelling.
    verdicts = _judge_samples(values, times, cycles, best, drift)
    # Time could as well run backwards, so two swaps can fit alike. Both are named.
    for labelling in ties:
        moved = labelling != cycles
        tied_verdicts = _judge_samples(values, times, cycles, labelling, drift)
        for column, tied_column in zip(verdicts, tied_verdicts, strict=True):
            column[moved] = tied_column[moved]
    return verdicts


def _without_times(status: Array) -> SampleVerdicts:
    """Return the verdicts for samples whose times the rhythms cannot tell."""
    best_time, visible_error, visible_swap = np.full((3, len(status)), np.nan)
    partner = np.full(len(status), NO_PARTNER)
    return SampleVerdicts(status, best_time, partner, visible_error, visible_swap)


def _share_one_phase(values: Array, cycles: Array, drift: bool) -> bool:
    """Tell whether the rhythms all peak together or in antiphase, as replicate wells do."""
    design = cosine_design(cycles, 1, drift=drift)
    (clarity,) = explained_ratios(values, design[None])
    fit = regress(values[clearest_rows(clarity, TIMING_ROWS)], design)
    waves = fit.coefficients[:, -2:]
    minor_axis = np.linalg.eigh(waves.T @ waves).eigenvectors[:, 0]
    unscaled_variance = fit.unscaled_covariance[:, -2:, -2:] @ minor_axis @ minor_axis
    variance = unscaled_variance * fit.rss / fit.df_residual
    if np.mean((waves @ minor_axis) ** 2 / (variance + 1e-12)) > ONE_PHASE_T_SQUARED:
        return False
    # A swap can hide the second phase from the fit, but not from PCA, which needs no labels.
    spaced = values[:, :: math.ceil(len(cycles) / MOST_SAMPLES_FOR_PCA)]
    eigenvalues = np.linalg.eigvalsh(spaced.T @ spaced)[::-1][: len(spaced)]
    first, second = eigenvalues[:2] - np.median(eigenvalues)  # The median is the noise's part.
    return bool(second < ONE_PHASE_SHARE * first)


def _judge_samples(
    values: Array, times: Array, stated: Array, likely: Array, drift: bool
) -> SampleVerdicts:
    """Judge each sample against its `stated` time, which is `times` in cycles.

    The rhythms are fitted at the `likely` times, which differ only if time points were swapped.
    """
    n_samples = len(stated)
    placement, likely, pairs = _place_and_undo_swaps(values, stated, likely, drift)
    scatter = measure_scatter(placement, likely)
    relative = scatter.position / clock_position(stated)  # 1 for a sample that is on time.
    shift = np.angle(relative) / (2 * np.pi)
    distance = np.abs(relative - 1)

    design = cosine_design(likely, 1, drift=drift)
    design[-2:, placement.suspect] = cosine_design(stated + shift, 1)[:, placement.suspect]
    noisy = _noisy_samples(values, design)
    rhythmic = q_values(regress(values, design[-2:]).p_value) < RHYTHMIC_ROW_FDR
    if rhythmic.sum() < FEWEST_RHYTHMIC_ROWS:
        return _without_times(np.where(noisy, FITS_NO_TIME, NOT_CHECKED))

    pairs = pairs[~noisy[pairs].any(axis=1)]
    partner = np.full(n_samples, NO_PARTNER)
    partner[pairs] = pairs[:, ::-1]
    limit = np.maximum(scatter.outlier_limit, HEALTHY_DISTANCE)
    is_outlier = distance > limit
    on_circle = 1 - np.abs(relative) < distance / 2
    fits_another = (partner != NO_PARTNER) | (is_outlier & on_circle)
    # To be "ok" it must be near its label, and the test must have been able to catch a sample from
    # the opposite time, which is a distance of 2 away.
    near_label = np.abs(shift) < 2 * HEALTHY_SHIFT
    cleared = near_label & (limit < 2) & (n_samples >= FEWEST_SAMPLES_TO_CLEAR)
    status = np.select(
        [noisy, fits_another, is_outlier, cleared],
        [FITS_NO_TIME, FITS_ANOTHER_TIME, FITS_NO_TIME, FITS_STATED_TIME],
        NOT_CHECKED,
    )

    # A sample at the limit is named only half the time, so a visible error lies further out.
    visible_error = limit + ndtri(VISIBLE_POWER) * np.sqrt(scatter.variance)
    visible_swap = np.minimum(visible_swap_distance(scatter), visible_error)
    period = np.ptp(times) / np.ptp(stated)
    return SampleVerdicts(
        status=status,
        best_time_h=times + shift * period,
        partner=partner,
        visible_error_h=cycles_apart(visible_error) * period,
        visible_swap_h=cycles_apart(visible_swap) * period,
    )


def _place_and_undo_swaps(
    values: Array, stated: Array, likely: Array, drift: bool
) -> tuple[Placement, Array, Array]:
    """Return the samples' placement, the times it was fitted at, and the swapped pairs (pairs, 2).

    A swap blurs the rhythms and widens the scatter that it is judged by. So the first placement
    only proposes pairs, and they are tested in a second, with their labels exchanged.
    """
    placement = place_samples(values, likely, drift)
    # Where whole time points of replicates were swapped, no sample has one partner.
    moved = likely != stated
    eligible = ~moved | (moved.sum() == 2)
    pairs = candidate_pairs(measure_scatter(placement, likely), stated, eligible)
    while len(pairs):
        exchanged = likely.copy()
        exchanged[pairs] = stated[pairs[:, ::-1]]
        refitted = place_samples(values, exchanged, drift)
        confirmed = confirmed_pairs(measure_scatter(refitted, exchanged), stated, pairs)
        if len(confirmed) == len(pairs):
            return refitted, exchanged, pairs
        pairs = confirmed  # The rest must stand without the help of the exchanges that failed.
    return placement, likely, pairs


def _noisy_samples(values: Array, design: Array) -> Array:
    """Tell whether each sample's studentised residuals are far larger than the median sample's."""
    present = ~np.isnan(values)
    n_present = present.sum(axis=0)
    weights = np.ones(values.shape[1])
    for _ in range(2):  # The second fit leaves out the samples that may have spoilt the first.
        fit = regress(values, design, weights=weights)
        # The variance is 1 - leverage for a sample in the fit, and a prediction's for one left out.
        residual_sd = np.sqrt(np.maximum(1 + fit.leverages * (1 / weights - 2), 1e-6))
        sizes = np.abs(fill_gaps(fit.residuals)) / residual_sd
        typical_sizes = (sizes @ weights) / fit.weights.sum(axis=1)
        # Bounded, so that neither one wild value nor the exact zeros of coarse values decide.
        relative_sizes = np.clip(sizes / (typical_sizes[:, None] + 0.05), 0.2, 10)
        totals = relative_sizes.sum(axis=0, where=present)
        sample_noise = np.where(n_present > 0, totals / np.maximum(n_present, 1), 1)
        noise_ratio = sample_noise / np.median(sample_noise)
        weights = np.where(noise_ratio > np.sqrt(FAILED_NOISE_RATIO), 1e-6, 1)
        if (weights == 1).all():
            break
    # The log ratio's standard error is about 1 / sqrt(rows), which matters in small tables.
    return np.log(noise_ratio) > max(np.log(FAILED_NOISE_RATIO), 5 / np.sqrt(len(values)))
