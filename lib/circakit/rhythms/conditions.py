"""A study split into its conditions, with the rows that can be tested in each."""

from typing import NamedTuple

import numpy as np

from circakit.preprocess.scaling import ScaledValues
from circakit.rhythms.model.terms import NO_SAMPLE_TERMS, SampleTerms
from circakit.stats.arrays import Array
from circakit.stats.replicates import replicate_counts
from circakit.study import Study

# A level, a cosine and a sine pass through any three points.
FEWEST_TIMES = 4


class Condition(NamedTuple):
    """One condition's samples, in order of time, on the scale analysed."""

    name: str
    columns: Array  # (samples,) Their positions in the study.
    samples: Array  # (samples,) Their names.
    times: Array  # (samples,) In hours.
    values: Array  # (rows, samples), with NaN where a value is missing.
    status: Array  # (rows,) "ok" if the row can be tested, or else why it cannot.
    sample_terms: SampleTerms = NO_SAMPLE_TERMS


def split_conditions(study: Study, scaled: ScaledValues) -> list[Condition]:
    """Split the scaled values by condition, leaving out the samples that hold no values."""
    missing = np.isnan(scaled.values)
    conditions = []
    for name in study.condition_order:
        columns = np.flatnonzero((study.conditions == name) & ~missing.all(axis=0))
        times, values = study.times[columns], scaled.values[:, columns]
        status = row_statuses(values, times)
        status[~scaled.expressed] = "unexpressed"
        if scaled.values is not study.values:
            # Dividing by the size factors makes a constant row vary, so look at it as measured.
            measured = np.where(missing, np.nan, study.values)[:, columns]
            status[(status == "ok") & (row_statuses(measured, times) != "ok")] = "constant"
        status[list(scaled.references)] = "reference"
        conditions.append(Condition(name, columns, study.names[columns], times, values, status))
    return conditions


def row_statuses(values: Array, times: Array) -> Array:
    """Mark each row of `values` (rows, samples) as "ok", "constant" or "too_few_values"."""
    status = np.full(len(values), "ok", dtype=object)
    status[np.fmax.reduce(values, axis=1) == np.fmin.reduce(values, axis=1)] = "constant"
    times_measured = (replicate_counts(values, times) > 0).sum(axis=1)
    status[times_measured < FEWEST_TIMES] = "too_few_values"
    return status
