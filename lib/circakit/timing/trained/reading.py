"""The steps of `circakit clock --model`, with a clock from `circakit train`."""

import logging

import numpy as np
import pandas as pd

from circakit.errors import InputError, check_choice, format_names, option
from circakit.preprocess.scales import SCALES, ZEROS
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.roles import SUBJECT_WORDS, matching_headers
from circakit.timing.clock import ClockOptions, check_cohort_size
from circakit.timing.inputs.gene_rows import name_columns
from circakit.timing.shipped.mixture import CLOCK_HARMONICS, Mixture
from circakit.timing.shipped.model import ClockModel
from circakit.timing.shipped.prediction import ClockLimits
from circakit.timing.stamps import NO_RHYTHM, mark_uncertain, stamp_table
from circakit.timing.trained.model import TrainedClock
from circakit.timing.trained.steps import one_row_per_name

log = logging.getLogger(__name__)

# A verdict rests on at most this many of the clock's features, and on at least this many.
MOST_VERDICT_FEATURES, FEWEST_VERDICT_FEATURES = 100, 4


def stamp_with_trained_clock(
    study: Study, clock: TrainedClock, options: ClockOptions
) -> tuple[pd.DataFrame, Array]:
    """Estimate the time of day of each of a study's samples.

    Also returns their logs of the clock's features, (samples, features), on their own baseline.
    """
    check_choice("scale", options.scale, SCALES)
    check_choice("zeros", options.zeros, ZEROS)
    scale = study.scale if options.scale == "auto" else options.scale
    zeros = study.zeros if options.zeros == "auto" else options.zeros

    values = _model_values(study, clock, clock.zeros if zeros == "auto" else zeros)
    logs = clock.read_logs(values, scale, one_scale=options.cohort)
    estimates = clock.predict(logs)
    if scale != "auto":
        _suggest_training_scale(values, clock, scale, estimates.reliable.mean())
    usable = ~np.isnan(estimates.time)
    subject_column = None
    if options.cohort:
        check_cohort_size(usable)
        moved, subject_column = _on_training_baseline(logs, study.samples, usable, clock)
        estimates = clock.predict(moved)
    stamps = stamp_table(estimates, usable, (~np.isnan(values)).sum(axis=1))
    if options.cohort and np.mean(np.asarray(estimates.reason)[usable] == NO_RHYTHM) > 0.5:
        # The samples share one clock, or one time of day, so the rest show a rhythm by chance.
        stamps = mark_uncertain(stamps, (stamps.status == "ok").to_numpy(), NO_RHYTHM)
    stamps.insert(0, "sample", study.names)
    stamps.attrs["baseline_by"] = subject_column
    return stamps, logs


def verdict_inputs(clock: TrainedClock, logs: Array) -> tuple[Array, ClockModel]:
    """Restate a trained clock as one context of the shipped kind, on which verdicts are given.

    Returns the samples' profiles of the clock's chief features, and that model of them.
    """
    importance = np.where(np.isnan(logs).all(axis=0), 0, clock.importance)
    chief = np.argsort(-importance, kind="stable")[:MOST_VERDICT_FEATURES]
    rhythm = np.zeros((2 * CLOCK_HARMONICS, len(chief)))
    rhythm[:2] = clock.waves[chief].T
    daily_means = clock.centre + clock.rhythm_at(np.zeros(2))
    context = Mixture(
        tissue=np.array(["trained"]),
        prior=np.ones(1),
        baseline=daily_means[None, chief],
        rhythm=rhythm[None],
        background=np.array([-np.inf]),
        scatter=np.zeros(1, dtype=int),
        covariances=np.diag(clock.noise[chief] ** 2)[None],
        genes=np.ones(len(chief), dtype=bool),
    )
    limits = ClockLimits(clock.widening, clock.worst_misfit)
    model = ClockModel(context, context, limits, limits, fewest_genes=FEWEST_VERDICT_FEATURES)
    return logs[:, chief], model


def _suggest_training_scale(
    values: Array, clock: TrainedClock, stated: str, share_ok: float
) -> None:
    """Warn if most samples are `ok` on the scale of training, and fewer on the `stated` one."""
    if clock.predict(clock.read_logs(values, clock.scale)).reliable.mean() > max(share_ok, 0.5):
        log.warning(
            "The samples were read with %s, but they fit better with %s, as in training.",
            option("scale", stated),
            option("scale", clock.scale),
        )


def _on_training_baseline(
    logs: Array, samples: pd.DataFrame, usable: Array, clock: TrainedClock
) -> tuple[Array, str | None]:
    """Take away each subject's baseline, or the cohort's from a subject that has one sample.

    Also returns the column of subjects, if any had a baseline of their own.
    """
    moved = logs.copy()
    moved[usable] = clock.remove_baselines(logs[usable], np.zeros(usable.sum()))
    for column in matching_headers(samples.columns, SUBJECT_WORDS)[:1]:
        subjects = pd.Series(cells.text_or_blank(samples[column])).where(usable, "")
        repeated = (subjects.duplicated(keep=False) & (subjects != "")).to_numpy()
        if repeated.any():
            log.info("Each %s with several samples has its own baseline.", column)
            moved[repeated] = clock.remove_baselines(logs[repeated], subjects[repeated].to_numpy())
            return moved, str(column)
    return moved, None


def _model_values(study: Study, clock: TrainedClock, zeros: str) -> Array:
    """Return the values of the clock's features as (samples, features), with NaN where absent.

    The names come from whichever of the study's columns has the most of them.
    """
    names = max(
        name_columns(study),
        key=lambda column: np.isin(cells.clean_labels(column), clock.features).sum(),
    )
    values = study.values
    if zeros == "missing":
        values = np.where(values == 0, np.nan, values)
    values = one_row_per_name(values, names).reindex(clock.features).to_numpy().T
    if np.isnan(values).all():
        raise InputError(
            f"it has none of the model's features, such as {format_names(clock.features, 3)}. "
            f"Its rows are {format_names(names, 3)}. Use the names that the clock was trained on."
        )
    return values
