"""What `detect` and `compare` share: a study made ready, and all that their figures need."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, some
from circakit.rhythms import checks
from circakit.rhythms.fits import Periods
from circakit.rhythms.summary import FEWEST_TIMES, statuses
from circakit.stats.arrays import Array
from circakit.stats.circular import distance
from circakit.stats.scales import Scaled, recognise, rescale
from circakit.tables.study import Study

log = logging.getLogger(__name__)

SIGNIFICANT = 0.05
# A table this small can have a column of zeros without a failed sample.
FEW_ROWS = 10


class Course(NamedTuple):
    """One condition, on the scale analysed, with each row's status."""

    condition: str
    samples: Array
    times: Array
    values: Array
    status: Array


class Curves(NamedTuple):
    """Each row's fitted cosine in one condition, on the study's own time axis."""

    level: Array
    slope: Array
    amplitude: Array
    period: Array
    peak: Array

    def at(self, row: int, times: Array) -> Array:
        level, slope, amplitude, period, peak = (column[row] for column in self)
        return level + slope * times + amplitude * np.cos(2 * np.pi * (times - peak) / period)


@dataclass(frozen=True)
class Analysis:
    """`results` is the command's table, and `checks` has a row for each sample.

    `curves` and the rows of `rhythmic` (by feature) and `peaks` follow `courses`.
    """

    results: pd.DataFrame
    checks: pd.DataFrame
    study: Study
    courses: list[Course]
    curves: list[Curves]
    rhythmic: Array
    peaks: Array
    cycle: float
    logged: bool


def courses_of(study: Study, scale: str, periods: Periods) -> list[Course]:
    empty = (np.fmax.reduce(study.values, axis=0) == 0) & (len(study.ids) > FEW_ROWS)
    if scale != "as-is" and empty.any():
        raise InputError(f"{some(study.samples[empty])}: nothing but zeros. Remove these samples.")
    scaled = rescale(study.values, scale)
    log.log(logging.INFO if scale == "as-is" else logging.WARNING, "Values: %s.", scaled.account)
    if (blank := np.isnan(study.values).all(axis=0)).any():
        log.warning("Left out, as they hold no values: %s.", some(study.samples[blank]))
    for condition in study.condition_order:
        _check_design(study.times[(study.conditions == condition) & ~blank], periods, condition)
    return list(_courses(study, scaled))


def sample_checks(
    study: Study, courses: list[Course], scale: str, periods: Periods
) -> pd.DataFrame:
    """Name each sample that does not fit its label. The analysis still uses it."""
    if scale == "as-is" and (likely := recognise(study.values)) != scale:
        # Unlogged, every deep library would look like a bad sample.
        courses = list(_courses(study, rescale(study.values, likely)))
    parts = []
    for course in courses:
        verdicts = checks.check_samples(course.values[course.status == "ok"], course.times, periods)
        columns = {"sample": course.samples, "condition": course.condition, "time_h": course.times}
        parts.append(pd.DataFrame(columns | verdicts._asdict()))
    table = pd.concat(parts, ignore_index=True)
    for complaint in complaints(table, periods.middle):
        log.warning("%s", complaint)
    if (unchecked := table[table.status == checks.UNCHECKED]).size:
        where = f" in {some(unchecked.condition.unique())}" if len(courses) > 1 else ""
        log.info("There are too few samples or rhythms%s to check the time labels.", where)
    return table


def complaints(table: pd.DataFrame, cycle: float) -> Iterator[str]:
    for row in table[table.status.isin([checks.OTHER_TIME, checks.NO_TIME])].itertuples():
        start = f"Check the sample {some([row.sample])}: it is labelled {row.time_h:g} h, but fits"
        if row.status == checks.OTHER_TIME:
            others = np.unique(table.time_h[distance(table.time_h, row.time_h, cycle) > 0])
            nearest = others[distance(others, row.best_time_h, cycle).round(6).argmin()]
            yield f"{start} {nearest:g} h far better."
        else:
            yield f"{start} no time."


def _courses(study: Study, scaled: Scaled) -> Iterator[Course]:
    for condition in study.condition_order:
        columns = (study.conditions == condition) & ~np.isnan(study.values).all(axis=0)
        times, values = study.times[columns], scaled.values[:, columns]
        status = statuses(values, times)
        status[~scaled.expressed] = "unexpressed"
        if scaled.values is not study.values:
            # Normalising gives a constant row the pattern of the library sizes.
            flat = statuses(study.values[:, columns], times) != "ok"
            status[(status == "ok") & flat] = "constant"
        yield Course(condition, study.samples[columns], times, values, status)


def _check_design(times: Array, periods: Periods, condition: str) -> None:
    distinct, where = np.unique(times), f" in the condition {condition!r}" if condition else ""
    if len(distinct) < FEWEST_TIMES:
        raise InputError(
            f"a rhythm needs values at {FEWEST_TIMES} times or more, but there are "
            f"{len(distinct)}{where}. If the times were misread, give a sample sheet (--samples)."
        )
    if np.ptp(distinct) < periods.shortest / 2 or np.diff(distinct).min() >= periods.middle / 2:
        raise InputError(
            f"{len(distinct)} times from {distinct[0]:g} to {distinct[-1]:g} h{where} cannot show "
            f"a period of {periods.middle:g} h: they must span half a cycle, and be less than "
            "half a cycle apart. Check that the times are hours, and the period range."
        )
