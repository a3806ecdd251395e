"""Whether each feature has a rhythm in each condition, as `detect` would say."""

from dataclasses import replace

import numpy as np

from circakit.errors import InputError
from circakit.rhythms.conditions import Condition
from circakit.rhythms.detect.detector import run_rhythm_test
from circakit.rhythms.model.covariates import group_numbers
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.rhythms.model.settings import ModelSettings
from circakit.rhythms.prepare import PreparedStudy, adjust_for_covariates
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_design
from circakit.stats.multiple_testing import q_values
from circakit.stats.regression import regress


def rhythm_q_values(
    prepared: PreparedStudy,
    condition: Condition,
    period: float,
    min_amplitude: float,
    settings: ModelSettings,
) -> Array:
    """Give each feature's q-value against no rhythm in one condition, (features,).

    Every row that `detect` could test has a say, even one that cannot be compared, since the noise
    model and the correction depend on them all. Any other row gets 1. `min_amplitude` is judged on
    a cosinor here, and on the network's estimate in `detect`.
    """
    periods = PeriodRange(*(limit * period / DAY_H for limit in CIRCADIAN))
    condition = _with_subject_levels(prepared, condition, periods)
    testable = condition.status == "ok"
    q_value = np.ones(len(testable))
    if testable.any():
        values, times = condition.values[testable], condition.times
        test = run_rhythm_test(
            values, times, periods, condition.sample_terms.rows(testable), settings
        )
        amplitude = np.hypot(*regress(values, cosine_design(times, period)).coefficients.T)
        p_value = np.where(amplitude < min_amplitude, 1, test.significance.p_value)
        q_value[testable] = q_values(p_value)
    return q_value


def _with_subject_levels(
    prepared: PreparedStudy, condition: Condition, periods: PeriodRange
) -> Condition:
    """Give each subject a level of its own, as `detect` does, where the design allows it."""
    column = prepared.covariates.subject
    if column is None:
        return condition
    try:
        return adjust_for_covariates(condition, prepared.study, prepared.covariates, periods)
    except InputError:
        # The levels cannot be told from a rhythm, as when each subject was seen at one time of day.
        # `detect` refuses that, but `compare` needs no levels: they stay in the noise.
        subjects = group_numbers(prepared.study.samples[column])[condition.columns]
        return condition._replace(sample_terms=replace(condition.sample_terms, subjects=subjects))
