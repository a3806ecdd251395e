"""`circakit compare`."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from circakit.errors import InputError, check_choice, some
from circakit.rhythms.analysis import Analysis, Course, Curves, courses_of, sample_checks
from circakit.rhythms.differences.classes import Classes, classify
from circakit.rhythms.differences.effects import Estimate, effects, estimates
from circakit.rhythms.differences.waves import Wave, fit_waves, regressors
from circakit.rhythms.fits import Periods
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.scales import SCALES, recognise
from circakit.tables.study import parse_study

log = logging.getLogger(__name__)


def compare(
    table: pd.DataFrame, samples: pd.DataFrame | None = None, **options: Any
) -> pd.DataFrame:
    """Test whether each feature's rhythm differs between conditions, and say how.

    The options are those of `comparison`, which also gives the sample checks and feeds the plots.
    """
    return comparison(table, samples, **options).results


def comparison(
    table: pd.DataFrame,
    samples: pd.DataFrame | None = None,
    *,
    by: str | None = None,
    period: float = DAY_H,
    scale: str = "auto",
) -> Analysis:
    """`table`, `samples` and `by` are as for `detection`. Changes are from the first condition."""
    check_choice("scale", scale, SCALES)
    if not 0 < period < np.inf:
        raise InputError("the period must be a positive number of hours.")
    period = float(period)
    study, periods = parse_study(table, samples, by), Periods(period, period)
    if len(study.condition_order) < 2:
        raise InputError(
            "there is one condition, and nothing to compare. Give a sample sheet (--samples) "
            "with a column `condition`, or name another of its columns with --by."
        )
    scale = recognise(study.values) if scale == "auto" else scale
    courses = courses_of(study, scale, periods)
    if scale == "as-is" and not (study.values < 0).any():
        log.info("If they are not logs, use --scale log2, or a fold change will change amplitudes.")
    status = _statuses(courses, period)
    first = some([courses[0].condition])
    log.info("Changes are from %s, the first condition, at a period of %g h.", first, period)
    checks, ok = sample_checks(study, courses, scale, periods), status == "ok"
    waves = fit_waves([(course.values[ok], course.times) for course in courses], period)
    classes, sizes = classify(waves), [estimates(wave, period) for wave in waves]

    def spread(column: Array, blank: object = np.nan) -> Array:
        whole = np.full(len(ok), blank, dtype=object if column.dtype.kind == "U" else column.dtype)
        whole[ok] = column
        return whole

    columns = _columns([course.condition for course in courses], classes, sizes, period)
    results = {"id": study.ids, "status": status} | {n: spread(c) for n, c in columns.items()}
    curves = [
        Curves(*map(spread, _curves(*each, period)))
        for each in zip(courses, waves, sizes, strict=True)
    ]
    return Analysis(
        results=pd.DataFrame(results).astype({"status": str}),
        checks=checks,
        study=study,
        courses=courses,
        curves=curves,
        rhythmic=np.array([spread(own, False) for own in classes.rhythmic]),
        peaks=np.array([own.peak for own in curves]),
        cycle=period,
        logged=scale != "as-is",
    )


def _statuses(courses: list[Course], period: float) -> Array:
    """A row may be constant in some conditions, as a knocked-out gene is."""
    own = np.array([course.status for course in courses])
    for course, status in zip(courses, own, strict=True):
        needed = len(regressors(course.times, period)) + 2
        if len(course.times) < needed:
            raise InputError(
                f"the condition {course.condition!r} has {len(course.times)} samples, but "
                f"measuring its noise takes {needed}."
            )
        status[((~np.isnan(course.values)).sum(axis=1) < needed)] = "too_few_values"
    obstacles = {
        "unexpressed": (own == "unexpressed").any(axis=0),
        "too_few_values": (own == "too_few_values").any(axis=0),
        "constant": (own == "constant").all(axis=0),
    }
    return np.select(list(obstacles.values()), list(obstacles), "ok")


def _columns(
    names: list[str], classes: Classes, sizes: list[dict[str, Estimate]], period: float
) -> dict[str, Array]:
    columns = {"p_value": classes.p_value, "q_value": classes.q_value, "change": classes.change}
    for name, change, own in zip(names[1:], classes.changes, sizes[1:], strict=True):
        prefix = f"{name}." if len(names) > 2 else ""
        changes = {"change": change} | effects(sizes[0], own, period)
        columns |= {prefix + label: column for label, column in changes.items()}
    for name, own in zip(names, sizes, strict=True):
        columns |= {f"{name}.{label}": estimate.value for label, estimate in own.items()}
    return columns


def _curves(course: Course, wave: Wave, sizes: dict[str, Estimate], period: float) -> Curves:
    level = wave.mesor - wave.slope * (course.times[0] + course.times[-1]) / 2
    amplitude, peak = sizes["amplitude"].value, sizes["peak_h"].value
    return Curves(level, wave.slope, amplitude, np.full(len(peak), period), peak)
