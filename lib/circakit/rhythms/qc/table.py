"""The sample checks of a whole study, as a table and as messages."""

import logging
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names
from circakit.preprocess.scales import ValueKind, possible_kinds
from circakit.preprocess.scaling import scale_study
from circakit.rhythms.conditions import split_conditions
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.prepare import PreparedStudy
from circakit.rhythms.qc.sample_times import NO_TIME, OTHER_TIME, check_samples
from circakit.stats.circular import circular_distance

log = logging.getLogger(__name__)


def sample_checks(prepared: PreparedStudy, periods: PeriodRange) -> pd.DataFrame:
    """Check each sample against its stated time, and warn of those that do not fit.

    The table has a row for each sample. A suspect sample stays in the analysis.
    """
    study, conditions = prepared.study, prepared.conditions
    if prepared.scaled.scale == "as-is" and possible_kinds(study.values) == {ValueKind.UNLOGGED}:
        # Unlogged, every deep library would look like a bad sample.
        with suppress(InputError):
            conditions = split_conditions(study, scale_study(study, periods.middle))
    parts = []
    for condition in conditions:
        testable = condition.values[condition.status == "ok"]
        verdicts = check_samples(testable, condition.times, periods)
        labels = {
            "sample": condition.samples,
            "condition": condition.name,
            "time_h": condition.times,
        }
        parts.append(pd.DataFrame(labels | verdicts._asdict()))
    checks = pd.concat(parts, ignore_index=True)
    for warning in suspect_sample_warnings(checks, periods.cycle):
        log.warning("%s", warning)
    return checks


def suspect_sample_warnings(checks: pd.DataFrame, cycle: float) -> Iterator[str]:
    """Yield a sentence for each sample that does not fit its stated time."""
    for row in checks[checks.status.isin([OTHER_TIME, NO_TIME])].itertuples():
        name = format_names([row.sample])
        start = f"Check the sample {name}: it is labelled {row.time_h:g} h, but fits"
        if row.status == OTHER_TIME:
            other_times = checks.time_h[circular_distance(checks.time_h, row.time_h, cycle) > 0]
            others = np.unique(other_times)
            nearest = others[circular_distance(others, row.best_time_h, cycle).round(6).argmin()]
            yield f"{start} {nearest:g} h far better."
        else:
            yield f"{start} no time."
