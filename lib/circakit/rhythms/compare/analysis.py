"""`compare` on a whole study: prepare it, find the changes, and check the samples."""

import numpy as np

from circakit.parallel import share_cores
from circakit.rhythms.compare.changes import LevelChanges, find_changes
from circakit.rhythms.compare.condition_model import condition_models
from circakit.rhythms.compare.design import comparison_design, comparison_statuses, take_rows
from circakit.rhythms.compare.interaction import interaction_test
from circakit.rhythms.compare.mesor_offsets import fit_mesor_offsets
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.compare.rhythm_calls import rhythm_q_values
from circakit.rhythms.compare.subjects import remove_subject_levels, subject_clusters
from circakit.rhythms.compare.table import (
    fitted_curves,
    peak_hours,
    rhythmic_flags,
    tabulate,
    weights_by_row,
)
from circakit.rhythms.conditions import Condition
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.settings import FULL_MODEL, ModelSettings
from circakit.rhythms.model.terms import NO_SAMPLE_TERMS
from circakit.rhythms.options import PrepareOptions
from circakit.rhythms.prepare import PreparedStudy, prepare
from circakit.rhythms.qc.table import sample_checks
from circakit.rhythms.result import DEFAULT_FDR, with_text_columns
from circakit.stats.sandwich import Clusters
from circakit.study import Study


@share_cores()
def compare_study(
    study: Study,
    period: float,
    options: PrepareOptions,
    *,
    reference: str | None = None,
    within: str | None = None,
    fdr: float = DEFAULT_FDR,
    min_amplitude: float = 0,
    settings: ModelSettings = FULL_MODEL,
) -> Comparison:
    """Test every feature for a change of rhythm between the conditions, and class the change.

    `within` names a second factor, such as tissue: the conditions are then compared in each of its
    levels. Without it, the whole study is one level.
    """
    # 1. Put the reference first, and make a group of samples of each condition in each level.
    design = comparison_design(study, reference, within)
    # 2. Scale the values, split them by group, and adjust them for covariates.
    periods = PeriodRange(period, period)
    prepared = prepare(design.study, periods, options, subject_levels=False, settings=settings)
    groups = prepared.conditions
    subjects = subject_clusters(prepared.study, groups, prepared.covariates.subject)
    # 3. Compare the conditions in each level.
    levels = [
        _compare_level(
            prepared, groups[in_level], subjects[in_level], period, fdr, min_amplitude, settings
        )
        for in_level in design.level_slices
    ]
    # 4. Test whether the change differs between the levels.
    interaction = interaction_test(levels, settings) if design.within else None

    tables = tabulate(design, levels, interaction)
    # Differences of level between subjects would hide the rhythm from the figures and the checks.
    groups_as_drawn = [
        remove_subject_levels(group, clusters, period)
        for group, clusters in zip(groups, subjects, strict=True)
    ]
    return Comparison(
        results=with_text_columns(tables.results, prepared.study),
        checks=sample_checks(prepared._replace(conditions=groups_as_drawn), periods),
        study=prepared.study,
        scaled=prepared.scaled,
        conditions=groups_as_drawn,
        curves=fitted_curves(levels),
        rhythmic=rhythmic_flags(levels),
        peaks=peak_hours(levels),
        cycle=period,
        fdr=fdr,
        covariates=prepared.covariates.names,
        noise={
            name: level.changes.fits.noise
            for name, level in zip(design.levels, levels, strict=True)
            if level.changes.fits.noise and level.tested.any()
        },
        overall=tables.overall,
        compared=design.conditions,
        within=tables.level_column,
        weights=weights_by_row(levels),
    )


def _compare_level(
    prepared: PreparedStudy,
    conditions: list[Condition],
    subjects: list[Clusters | None],
    period: float,
    fdr: float,
    min_amplitude: float,
    settings: ModelSettings,
) -> LevelChanges:
    """Find the changes between one level's conditions, in the rows that can be tested."""
    status = comparison_statuses(conditions, subjects, period)
    tested = status == "ok"
    if tested.any():
        rhythm_q = np.array(
            [
                rhythm_q_values(prepared, condition, period, min_amplitude, settings)
                for condition in conditions
            ]
        )[:, tested]
        conditions = [take_rows(condition, tested) for condition in conditions]
        offsets = fit_mesor_offsets(prepared, tested, conditions, subjects, period)
    else:
        # A row of zeros stands in, and is then dropped, so that the table still gets its columns.
        conditions = [_row_of_zeros(condition) for condition in conditions]
        # It has no scatter between subjects to take errors from.
        subjects = [None for _ in conditions]
        rhythm_q, offsets = np.ones((len(conditions), 1)), None
    models = condition_models(conditions, subjects, period, settings)
    return LevelChanges(
        status, find_changes(models, offsets, rhythm_q, fdr, min_amplitude, settings)
    )


def _row_of_zeros(condition: Condition) -> Condition:
    values = np.zeros((1, len(condition.times)))
    return condition._replace(values=values, status=np.array(["ok"]), sample_terms=NO_SAMPLE_TERMS)
