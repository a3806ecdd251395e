"""Samples that fit another time far better than their own, or fit none.

Genes are not independent witnesses, since a whole animal can run early or late, so the yardstick
for a sample's distance from its label is how far the other samples stray from theirs.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtri

from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.qc.placement import clearest_labellings, exchanges, in_step, place_samples
from circakit.stats.arrays import Array, row_means
from circakit.stats.cosine import cosine_design
from circakit.stats.multiple_testing import q_values
from circakit.stats.regression import regress

FITS, OTHER_TIME, NO_TIME, UNCHECKED = "ok", "fits_another_time", "fits_no_time", "not_checked"

# Under 8 samples nothing can be left out; under 12 a swap is usually missed, so none is cleared.
FEWEST_SAMPLES, FEWEST_TO_CLEAR, FEWEST_RHYTHMS = 8, 12, 5
# The outlier test's level over all the samples: half of 5%, as a scatter without suspects runs low.
ALPHA = 0.025
FALSE_DISCOVERY_RATE = 0.05
# In cycles. Healthy animals stray by up to 3 h in 24, however well the others agree.
FAR = 1 / 8
# Residuals this many times the median sample's are a failed sample's, not biology's.
NOISY = 3.0
# Rows enough to show the period, a swapped time point, and each sample's noise.
ENOUGH_ROWS = 4000
# A cell culture runs free: these multiples of the middle period are tried, 20 to 28 h for 24.
FREE_RUNNING = np.linspace(5 / 6, 7 / 6, 17)


class Verdicts(NamedTuple):
    status: Array
    best_time_h: Array  # Within half a cycle of the sample's own; NaN without rhythms to tell it.


def check_samples(values: Array, times: Array, periods: PeriodRange) -> Verdicts:
    """`values` are the rows of one condition that vary."""
    most_gaps = min(len(times) // 4, (len(times) - FEWEST_SAMPLES) // 2)
    values = values[np.isnan(values).sum(axis=1) <= most_gaps]
    if len(times) < FEWEST_SAMPLES or len(values) < FEWEST_RHYTHMS:
        return Verdicts(np.full(len(times), UNCHECKED), np.full(len(times), np.nan))
    values = (values - row_means(values)) / np.nanstd(values, axis=1, keepdims=True)
    some, drift = np.nan_to_num(_spaced_rows(values)), periods.can_tell_drift(times)

    cycles = (times - times.mean()) / periods.middle
    if np.ptp(cycles) >= 1.5:  # A period takes this long to show.
        cycles = clearest_labellings(some, [cycles, *cycles / FREE_RUNNING[:, None]], drift)[0]
    if in_step(some, cycles, drift):
        noisy = _noisy(_spaced_rows(values), cosine_design(cycles, 1, drift=drift))
        return Verdicts(np.where(noisy, NO_TIME, UNCHECKED), np.full(len(times), np.nan))
    labellings = clearest_labellings(some, [cycles, *exchanges(cycles, FAR)], drift)
    status, shift = _judge(values, cycles, labellings[0], drift)
    # Time could as well run backwards, so two exchanges can fit alike. Both are named.
    for labelling in labellings[1:]:
        moved = labelling != cycles
        status[moved], shift[moved] = (x[moved] for x in _judge(values, cycles, labelling, drift))
    return Verdicts(status, times + shift * np.ptp(times) / np.ptp(cycles))


def _judge(values: Array, cycles: Array, likely: Array, drift: bool) -> tuple[Array, Array]:
    """Each sample's status and the shift from its label, in `cycles`, given the `likely` times."""
    position, variance, misfit, suspect = place_samples(values, likely, drift)
    # Predictions shrink towards the centre; this puts a typical sample that is on time at 1.
    turned = position * np.exp(-2j * np.pi * likely)
    radius = max(np.median(turned.real[~suspect]), 1e-9)
    scatter = np.mean(np.abs(turned[~suspect] / radius - 1) ** 2) / 2
    # A sample that fits its rows worse than most, or lacks many of them, is placed less surely.
    scatter = np.maximum(scatter * np.maximum(misfit / (np.median(misfit) + 1e-12), 1), variance)
    # Bonferroni's outlier test, as a distance. The fit took three terms from each coordinate.
    limit = np.sqrt(2 * scatter * fdtri(2, 2 * ((~suspect).sum() - 3), 1 - ALPHA / len(cycles)))

    # A rhythm stronger than usual is no fault, so a sample outside the circle is put on it.
    offset = position * np.exp(-2j * np.pi * cycles) / np.maximum(np.abs(position), radius)
    shift, from_label = np.angle(offset) / (2 * np.pi), np.abs(offset - 1)
    design = cosine_design(likely, 1, drift=drift)
    design[-2:, suspect] = cosine_design(cycles + shift, 1)[:, suspect]
    rhythmic = q_values(regress(values, design[-2:]).p_value) < FALSE_DISCOVERY_RATE
    timed = rhythmic.sum() >= FEWEST_RHYTHMS
    astray = timed & (from_label > np.maximum(limit, 2 * np.sin(np.pi * FAR)))
    on_circle = 1 - np.abs(offset) < from_label / 2
    # It must be near its label, and a sample from the opposite time, 2 away, must have shown.
    cleared = timed & (np.abs(shift) < 2 * FAR) & (limit < 2) & (len(cycles) >= FEWEST_TO_CLEAR)
    status = np.select(
        [_noisy(_spaced_rows(values), design), astray & on_circle, astray, cleared],
        [NO_TIME, OTHER_TIME, NO_TIME, FITS],
        UNCHECKED,
    )
    return status, shift if timed else np.full(len(cycles), np.nan)


def _noisy(values: Array, design: Array) -> Array:
    """Whether a sample's studentised residuals are far larger than the median sample's."""
    weights = np.ones(values.shape[1])
    for _ in range(2):  # The second fit leaves out the samples that may have spoilt the first.
        fit = regress(values, design, weights=weights)
        spread = np.sqrt(np.maximum(1 + fit.leverages * (1 / weights - 2), 1e-6))
        size = np.abs(fit.residuals) / spread
        # Bounded, so that neither one wild value nor the exact zeros of coarse values decide.
        relative = np.clip(size / (row_means(size[:, weights == 1]) + 0.05), 0.2, 10)
        level = np.nanmean(np.where(np.isnan(size).all(axis=0), 1, relative), axis=0)
        ratio = level / np.median(level)
        weights = np.where(ratio > np.sqrt(NOISY), 1e-6, 1)
    # The log ratio's standard error is about 1 / sqrt(rows), which matters in small tables.
    return np.log(ratio) > max(np.log(NOISY), 5 / np.sqrt(len(values)))


def _spaced_rows(values: Array) -> Array:
    return values[:: -(-len(values) // ENOUGH_ROWS)]
