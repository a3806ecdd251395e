"""From a Study to conditions that are ready to test, for `detect`, `compare` and `plan`."""

import logging
from typing import NamedTuple

import numpy as np

from circakit.errors import InputError, format_names, option
from circakit.preprocess.count_weights import log_count_bias_and_weights
from circakit.preprocess.references import ask_about_reference_genes
from circakit.preprocess.scaling import ScaledValues, scale_study
from circakit.rhythms.conditions import FEWEST_TIMES, Condition, split_conditions
from circakit.rhythms.copies import drop_copies
from circakit.rhythms.model.covariates import (
    Covariates,
    choose_covariates,
    covariate_terms,
    group_numbers,
    subject_columns,
)
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.settings import FULL_MODEL, ModelSettings
from circakit.rhythms.model.terms import (
    SampleTerms,
    independent_noise_model,
    remove_covariate_effects,
)
from circakit.rhythms.options import PrepareOptions
from circakit.rhythms.replicates import merge_replicates
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.study import Study

log = logging.getLogger(__name__)

# A row that keeps less than this share of its spread, once adjusted, has only rounding error left.
ROUNDING = 1e-7


class PreparedStudy(NamedTuple):
    """A study's conditions, and a record of what was done to their values."""

    study: Study  # Its independent samples: replicates are merged, and copies left out.
    scaled: ScaledValues  # The whole table on the scale analysed, before any adjustment.
    conditions: list[Condition]
    covariates: Covariates


def prepare(
    study: Study,
    periods: PeriodRange,
    options: PrepareOptions,
    *,
    subject_levels: bool = True,
    settings: ModelSettings = FULL_MODEL,
) -> PreparedStudy:
    """Scale a study's independent samples, split them by condition, and adjust for covariates.

    Counts also lose the bias that a library's depth gives their logs, and get precision weights.

    With `subject_levels`, each subject's level is one more covariate, as `detect` needs. `compare`
    turns that off, because it takes subjects as a random sample, and gets its errors from them.
    """
    study, merged = merge_replicates(study, periods.cycle, options)
    if merged:
        log.warning("Replicates count once: %s.", merged)
    study, copies = drop_copies(study, periods.cycle)
    if copies:
        log.warning("Identical samples count once: %s.", copies)

    scaled = _scale(study, periods, options, guess=True)
    conditions = _checked_conditions(study, scaled, periods)
    steps = filter(None, [scaled.description, merged, copies])
    scaled = scaled._replace(description="; ".join(steps))
    if scaled.scale == "counts" and settings.count_weights:
        conditions = [weight_counts(condition, scaled) for condition in conditions]

    # Subjects may have been named only to be merged. But `compare` can also pair its conditions
    # by subjects that do not recur over times.
    paired = not subject_levels and _cross_conditions(study, options.subject)
    named_to_merge = bool(merged) and not paired
    covariates = choose_covariates(
        study.samples, options.subject, options.adjust, must_recur=named_to_merge
    )
    fixed = covariates if subject_levels else covariates._replace(subject=None)
    conditions = [
        adjust_for_covariates(condition, study, fixed, periods) for condition in conditions
    ]
    if fixed.names:
        log.info("Adjusted for %s.", format_names(fixed.names))
    return PreparedStudy(study, scaled, conditions, covariates)


def prepare_for_baseline(
    study: Study, periods: PeriodRange, options: PrepareOptions
) -> PreparedStudy:
    """Split a study by condition, changing its values only as far as the options say.

    The baselines must give what their R packages give, and those guess no scale and take no
    covariates.
    """
    # Reference rows can be used only once it is known whether the values are logs.
    scaled = _scale(study, periods, options, guess=bool(options.normalise_to))
    return PreparedStudy(study, scaled, _checked_conditions(study, scaled, periods), Covariates())


def weight_counts(condition: Condition, scaled: ScaledValues) -> Condition:
    """Correct log counts for their library's depth, and give each value a precision weight."""
    testable = condition.status == "ok"
    if not testable.any():
        return condition
    log_counts = condition.values[testable] - np.log2(scaled.pseudocount)
    values, weights = condition.values.copy(), np.ones(condition.values.shape)
    bias, weights[testable] = log_count_bias_and_weights(
        log_counts, scaled.size_factors[condition.columns]
    )
    values[testable] -= bias
    return condition._replace(values=values, sample_terms=SampleTerms(weights=weights))


def adjust_for_covariates(
    condition: Condition, study: Study, covariates: Covariates, periods: PeriodRange
) -> Condition:
    """Subtract the covariates' effects from a condition's values, and keep their terms.

    The tests fit the terms again, so that the degrees of freedom are right. The subtraction is for
    what knows no covariates: the estimator of peaks, the sample checks and the figures.
    """
    sheet, times = study.samples, condition.times
    subjects = None
    if covariates.subject:
        subjects = group_numbers(sheet[covariates.subject])[condition.columns]
    terms = SampleTerms(
        covariate_terms(sheet, condition.columns, covariates, periods.cycle),
        subjects,
        condition.sample_terms.weights,
    )
    values, status = condition.values.copy(), condition.status.copy()
    testable = status == "ok"
    if terms.n_covariates and testable.any():
        before, row_terms = values[testable], terms.rows(testable)
        after = remove_covariate_effects(before, times, periods, row_terms)
        cosinor = independent_noise_model(before, row_terms).fit(
            cosine_design(times, periods.cycle)
        )
        saturated = cosinor.df < 1
        constant = np.nanstd(after, axis=1) < ROUNDING * np.nanstd(before, axis=1)
        values[testable] = np.where(saturated[:, None], before, after)
        status[testable] = np.select([saturated, constant], ["too_few_values", "constant"], "ok")
    return condition._replace(values=values, status=status, sample_terms=terms)


def _scale(
    study: Study, periods: PeriodRange, options: PrepareOptions, *, guess: bool
) -> ScaledValues:
    """Scale a study as the options say, and ask about any reference gene that they leave unused."""
    scale, zeros, normalise = options.scale, options.zeros, options.normalise
    scaled = scale_study(
        study,
        periods.cycle,
        scale,
        zeros,
        normalise,
        normalise_to=options.normalise_to,
        guess=guess,
    )
    if scaled.scale == "ct" and normalise is None and not options.normalise_to:
        ask_about_reference_genes(study)
    return scaled


def _cross_conditions(study: Study, subject: str | None) -> bool:
    """Say whether any subject is in more than one condition."""
    sheet = study.samples
    return any(
        sheet.groupby(name, observed=True).condition.nunique().max() > 1
        for name in subject_columns(sheet, subject)
    )


def _checked_conditions(
    study: Study, scaled: ScaledValues, periods: PeriodRange
) -> list[Condition]:
    """Say how the values were scaled, check that the times can show a rhythm, and split."""
    # Python prints warnings by default, and a user must hear that their values were changed.
    level = logging.INFO if scaled.values is study.values else logging.WARNING
    log.log(level, "Values: %s.", scaled.description)
    empty = np.isnan(scaled.values).all(axis=0)
    if empty.any():
        log.warning("Samples with no values were left out: %s.", format_names(study.names[empty]))
    for name in study.condition_order:
        _check_times(np.unique(study.times[(study.conditions == name) & ~empty]), periods, name)
    return split_conditions(study, scaled)


def _check_times(times: Array, periods: PeriodRange, condition: str) -> None:
    """Refuse a condition whose distinct `times` could not show a rhythm in the range."""
    where = f" in the condition {condition!r}" if condition else ""
    if len(times) < FEWEST_TIMES:
        raise InputError(
            f"a rhythm needs values at {FEWEST_TIMES} times or more, but there are "
            f"{len(times)}{where}. If the times were misread, give a sample sheet "
            f"({option('samples')})."
        )
    if np.ptp(times) < periods.shortest / 2 or np.diff(times).min() >= periods.middle / 2:
        raise InputError(
            f"{len(times)} times from {times[0]:g} to {times[-1]:g} h{where} cannot show "
            f"a period of {periods.middle:g} h: they must span half a cycle, and be less than "
            "half a cycle apart. Check that the times are hours, and the period range."
        )
