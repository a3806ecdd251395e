"""Tests and margins of error for differences between conditions.

Each function has two routes. Independent samples take their errors from the residual noise
(`wald`). Repeated measures take theirs from the scatter between subjects (`between_subjects`).
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from circakit.rhythms.compare import between_subjects, wald
from circakit.rhythms.compare.cosinor_fit import CosinorFit, Quantity
from circakit.rhythms.compare.wald import reference_contrasts
from circakit.stats.arrays import Array

INTERVAL_COVERAGE = 0.9


def equal_waves_p_values(fits: Sequence[CosinorFit]) -> Array:
    """Test each row against the same wave, so the same amplitude and peak, in every condition."""
    return wave_contrast_p_values(fits, reference_contrasts(len(fits)))


def wave_contrast_p_values(fits: Sequence[CosinorFit], contrasts: Array) -> Array:
    """Test each row against `contrasts` (contrasts, conditions) of the waves all being 0."""
    if _has_subjects(fits):
        return between_subjects.wave_p_values(fits, contrasts)
    return wald.wave_test(fits, contrasts).p_value


def equal_quantity_p_values(fits: Sequence[CosinorFit], quantities: Sequence[Quantity]) -> Array:
    """Test each row against the same value of a quantity, such as the mesor, in every condition."""
    contrasts = reference_contrasts(len(fits))
    if _has_subjects(fits):
        return between_subjects.anova_type_test(fits, quantities, contrasts).p_value
    return wald.quantity_test(fits, quantities, contrasts).p_value


def margin_of_error(pair: Sequence[CosinorFit], quantities: Sequence[Quantity]) -> Array:
    """Give half the width of the 90% interval for the difference of two conditions' quantities."""
    if _has_subjects(pair):
        standard_error, df = between_subjects.difference_error(pair, quantities)
    else:
        standard_error, df = wald.difference_error(pair, quantities)
    return t_quantile(df) * standard_error


def t_quantile(df: Array) -> Array:
    """Give the multiple of a standard error that makes a 90% interval, by Student's t.

    It is interpolated in 1 / df, since working it out for each row would be slow.
    """
    grid = np.linspace(1e-6, 1, 500)
    return np.interp(1 / df, grid, stdtrit(1 / grid, (1 + INTERVAL_COVERAGE) / 2))


def _has_subjects(fits: Sequence[CosinorFit]) -> bool:
    return fits[0].influence is not None
