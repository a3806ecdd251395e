"""The steps of `circakit train`."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from circakit.errors import InputError
from circakit.preprocess.scaling import scale_study
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_distance
from circakit.study import Study
from circakit.tables import cells
from circakit.timing.result import Training
from circakit.timing.trained.fitting import HeldOutTimes, fit_calibrated_clock
from circakit.timing.trained.grouping import choose_grouping

log = logging.getLogger(__name__)

FEWEST_TRAINING_SAMPLES = 10
FEWEST_TRAINING_TIMES = 3
FEWEST_TRAINING_FEATURES = 2
# The time that training takes grows with the cube of the number of samples.
MOST_TRAINING_SAMPLES = 2000
# A feature is left out if more than this share of its values are missing.
MOST_MISSING_IN_TRAINING = 0.3


def train_clock(study: Study, subject: str | None, scale: str, zeros: str) -> Training:
    """Fit a clock to a study's timed samples, and measure its error on held-out groups of them."""
    has_values = ~np.isnan(study.values).all(axis=0)
    study = study.take(np.flatnonzero(has_values))
    _check_times(study)
    scaled = scale_study(study, DAY_H, scale, zeros)
    log.info("Values: %s.", scaled.description)
    logs = _usable_features(scaled.values[scaled.expressed], study.ids[scaled.expressed])
    # Groups are dealt to folds in turn, so the samples need an order that the table's cannot
    # change: by time, which spreads each fold around the clock, and then by their values.
    order = np.lexsort([*logs.to_numpy()[::-1], study.times])
    times = study.times[order]
    grouping = choose_grouping(study.samples.iloc[order], subject)

    clock, held_out = fit_calibrated_clock(
        logs.to_numpy().T[order], logs.index.to_numpy(str), times % DAY_H, grouping
    )
    # The clock remembers how its values were scaled, so as to treat new ones alike.
    zeros_were_gaps = (np.isnan(scaled.values) & (study.values == 0)).any()
    clock = replace(
        clock,
        scale=scaled.scale,
        step=scaled.pseudocount,
        zeros="missing" if zeros_were_gaps else "measured",
    )
    as_given = np.argsort(order)
    predictions = study.samples[["sample", "time_h"]].assign(
        predicted_h=held_out.clock[as_given], ridge_predicted_h=held_out.ridge[as_given]
    )
    return Training(
        _error_table(held_out, times, grouping.groups), predictions, clock, grouping.name
    )


def _check_times(study: Study) -> None:
    """Refuse too few samples or too many, and warn if part of the day has none."""
    n_samples = len(study.times)
    hours = np.unique((study.times % DAY_H).round(6))
    if n_samples < FEWEST_TRAINING_SAMPLES or len(hours) < FEWEST_TRAINING_TIMES:
        raise InputError(
            f"a clock needs {FEWEST_TRAINING_SAMPLES} samples at {FEWEST_TRAINING_TIMES} times of "
            f"day or more, but there are {n_samples} at {len(hours)}."
        )
    if n_samples > MOST_TRAINING_SAMPLES:
        raise InputError(
            f"a clock can be trained on {MOST_TRAINING_SAMPLES:,} samples at most, but there are "
            f"{n_samples:,}. List fewer in the sample sheet."
        )
    longest_gap = np.diff(hours, append=hours[0] + DAY_H).max()
    if longest_gap > DAY_H / 3:
        log.warning(
            "No sample covers %g h of the day. Times in that gap will be wrong.", longest_gap
        )


def _usable_features(logs: Array, names: Array) -> pd.DataFrame:
    """Keep the features that vary and have few gaps, as a table of features by samples.

    They are in order of name, which settles any tie between them.
    """
    table = one_row_per_name(logs, names).sort_index()
    few_gaps = table.isna().mean(axis=1) <= MOST_MISSING_IN_TRAINING
    table = table[few_gaps & (table.max(axis=1) > table.min(axis=1))]
    if len(table) < FEWEST_TRAINING_FEATURES:
        raise InputError(
            f"a clock needs {FEWEST_TRAINING_FEATURES} features that vary, with few gaps."
        )
    return table


def one_row_per_name(values: Array, names: Array) -> pd.DataFrame:
    """Give a feature with several rows its highest values, as the shipped clock does."""
    table = pd.DataFrame(values, cells.clean_labels(names))
    return table if table.index.is_unique else table.groupby(level=0, sort=False).max()


def _error_table(held_out: HeldOutTimes, times: Array, groups: Array) -> pd.DataFrame:
    """Sum up the held-out errors. The standard error is over groups, whose samples err together."""
    rows = []
    for method, predicted in (("circakit", held_out.clock), ("ridge", held_out.ridge)):
        errors = pd.Series(circular_distance(predicted, times))
        rows.append((method, errors.mean(), errors.groupby(groups).mean().sem(), errors.median()))
    return pd.DataFrame(rows, columns=["method", "error_h", "error_h_se", "median_error_h"])
