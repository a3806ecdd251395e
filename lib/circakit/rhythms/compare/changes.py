"""The statistics of `compare`, as a list of steps: from the conditions' models to the classes."""

from typing import NamedTuple

import numpy as np

from circakit.rhythms.compare.classes import FOLLOW_UP_P, ChangeClasses, ClassEvidence, classify
from circakit.rhythms.compare.condition_model import ConditionModel
from circakit.rhythms.compare.cosinor_fit import CosinorFit
from circakit.rhythms.compare.effects import (
    EffectSizes,
    amplitude_p_values,
    effect_sizes,
    mesor_p_values,
    peak_p_values,
)
from circakit.rhythms.compare.free_periods import FreePeriods, fit_free_periods
from circakit.rhythms.compare.joint_fit import ConditionFits, fit_conditions
from circakit.rhythms.compare.mesor_offsets import MesorOffsets
from circakit.rhythms.compare.overall import OverallChange, overall_changes
from circakit.rhythms.compare.pooled import q_value_weights
from circakit.rhythms.compare.significance import equal_waves_p_values
from circakit.rhythms.model.settings import FULL_MODEL, ModelSettings
from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values
from circakit.stats.weighting import weighted_q_values

# Where the period is tested too, it has this share of the error rate.
PERIOD_ERROR_SHARE = 0.2


class Changes(NamedTuple):
    """All that is found about one set of conditions. An array is (rows,) unless it says."""

    p_value: Array  # Against the same rhythm in every condition.
    q_value: Array
    weights: Array  # Each row's weight in the q-values.
    has_rhythm: Array  # (conditions, rows)
    classes: ChangeClasses
    amplitude_p_value: Array
    peak_p_value: Array
    mesor_p_value: Array
    mesor_q_value: Array
    effects: list[EffectSizes]  # For each condition after the reference.
    overall: list[OverallChange]  # Likewise.
    reported_fits: list[CosinorFit]  # Those that the effects and the classes describe.
    reported_periods: Array  # (conditions, rows) The periods of `reported_fits`.
    fits: ConditionFits  # At the stated period, and with no offsets.
    free_periods: FreePeriods | None
    offsets: MesorOffsets | None


class LevelChanges(NamedTuple):
    """The changes in one level of a study, and the features that they are of."""

    status: Array  # (features,) "ok" if the feature was tested, or else why it was not.
    changes: Changes  # Its rows are the features that were tested.

    @property
    def tested(self) -> Array:
        """Whether each feature was tested, (features,)."""
        return self.status == "ok"


def find_changes(
    models: list[ConditionModel],
    offsets: MesorOffsets | None,
    rhythm_q_values: Array,
    fdr: float,
    min_amplitude: float,
    settings: ModelSettings = FULL_MODEL,
) -> Changes:
    """Test each row for a change of rhythm, measure the change, and class it.

    `models` has one for each condition, with the reference first. `rhythm_q_values`
    (conditions, rows) are `detect`'s.
    """
    period = models[0].period

    # 1. Fit a cosine of the stated period to each condition. If the samples span a cycle and a
    #    half, fit each condition's own period as well.
    fits = fit_conditions(models, settings)
    free_periods = fit_free_periods(fits.models)

    # 2. Test against the same rhythm in all the conditions, and in each pair with the reference.
    p_value, pairwise_p_values = _difference_p_values(fits.joint, free_periods)

    # 3. Correct for the number of rows, with more weight for those that have a clear rhythm.
    too_faint = np.max([fit.amplitude for fit in fits.joint], axis=0) < min_amplitude
    weights = q_value_weights(p_value, fits.separate, settings)
    q_value = weighted_q_values(np.where(too_faint, 1, p_value), weights)
    significant = q_value < fdr

    # 4. Measure each condition's change of amplitude, peak and mesor, with intervals.
    reported, reported_periods = _fits_to_report(fits.joint, free_periods, significant, period)
    if offsets is not None:
        reported = offsets.subtract_from(reported)
    effects = [effect_sizes(reported[0], fit, period) for fit in reported[1:]]
    mesor_p_value = mesor_p_values(reported)

    # 5. Say which conditions have a rhythm. One that moved to a period outside `detect`'s range is
    #    not lost.
    has_rhythm = ((rhythm_q_values < fdr) | (reported_periods != period)) & ~too_faint

    # 6. Class each row by the decision table.
    evidence = ClassEvidence(
        significant=significant,
        pairwise_p_values=pairwise_p_values,
        equivalent=np.array([effect.equivalent for effect in effects]),
        has_rhythm=has_rhythm,
        directions=_directions(reported, effects, free_periods, fdr),
    )

    return Changes(
        p_value=p_value,
        q_value=q_value,
        weights=weights,
        has_rhythm=has_rhythm,
        classes=classify(evidence),
        # The next five do not affect `change`.
        amplitude_p_value=amplitude_p_values(reported),
        peak_p_value=peak_p_values(reported),
        mesor_p_value=mesor_p_value,
        mesor_q_value=q_values(mesor_p_value),
        overall=overall_changes(fits.models, fits.separate),
        effects=effects,
        reported_fits=reported,
        reported_periods=reported_periods,
        fits=fits,
        free_periods=free_periods,
        offsets=offsets,
    )


def _difference_p_values(
    fits: list[CosinorFit], free_periods: FreePeriods | None
) -> tuple[Array, Array]:
    """Test against equal amplitudes and peaks, and equal periods where those are known.

    Returns the p-values for all the conditions at once, (rows,), and for each later condition
    against the reference, (conditions - 1, rows). A change of mesor has no part in them.
    """
    p_value = equal_waves_p_values(fits)
    if len(fits) == 2:
        pairwise = p_value[None]
    else:
        pairwise = np.array([equal_waves_p_values([fits[0], fit]) for fit in fits[1:]])
    if free_periods is not None:
        p_value = _weighted_simes(p_value, free_periods.p_value)
        pairwise = _weighted_simes(pairwise, free_periods.pairwise_p_values)
    return p_value, pairwise


def _weighted_simes(wave_p: Array, period_p: Array) -> Array:
    """Join two p-values into one against both nulls, by Simes's (1986) test with unequal weights.

    Where the period was not tested, the wave's p-value stands.
    """
    bonferroni = np.minimum(wave_p / (1 - PERIOD_ERROR_SHARE), period_p / PERIOD_ERROR_SHARE)
    simes = np.minimum(bonferroni, np.maximum(wave_p, period_p))
    return np.where(np.isnan(bonferroni), wave_p, simes)


def _directions(
    fits: list[CosinorFit], effects: list[EffectSizes], free_periods: FreePeriods | None, fdr: float
) -> Array:
    """Say which way each later condition's amplitude, peak and period moved, (pairs, 3, rows).

    It is asked only of rows known to differ, so each p-value is set against `fdr` uncorrected.
    """
    directions = []
    for index, effect in enumerate(effects):
        pair = [fits[0], fits[index + 1]]
        period_change = period_p_value = np.full(len(effect.equivalent), np.nan)
        if free_periods is not None:
            period_change = free_periods.changes[index].value
            period_p_value = free_periods.pairwise_p_values[index]
        changes = np.array([effect.amplitude.value, effect.peak.value, period_change])
        p_values = np.array([amplitude_p_values(pair), peak_p_values(pair), period_p_value])
        directions.append(np.where(p_values < fdr, np.sign(changes), 0))
    return np.array(directions)


def _fits_to_report(
    fits: list[CosinorFit], free_periods: FreePeriods | None, significant: Array, period: float
) -> tuple[list[CosinorFit], Array]:
    """Switch the rows whose period changed to their fits at each condition's own period.

    At the stated period, a rhythm of another would seem to have lost amplitude. Also returns the
    period of each fit, (conditions, rows).
    """
    stated_periods = np.full((len(fits), len(significant)), period)
    if free_periods is None:
        return fits, stated_periods
    period_changed = significant & (free_periods.p_value < FOLLOW_UP_P)
    if not period_changed.any():
        return fits, stated_periods
    switched = period_changed & ~np.isnan(free_periods.periods)
    reported = [
        fit.replace_rows(rows, free_fit.rows(rows[free_periods.fitted_rows]))
        for fit, free_fit, rows in zip(fits, free_periods.fits, switched, strict=True)
    ]
    return reported, np.where(switched, free_periods.periods, stated_periods)
