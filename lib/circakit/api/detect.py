"""`circakit detect`."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from circakit.errors import InputError, check_choice
from circakit.rhythms.analysis import (
    SIGNIFICANT,
    Analysis,
    Course,
    Curves,
    courses_of,
    sample_checks,
)
from circakit.rhythms.fits import CIRCADIAN, Periods
from circakit.rhythms.methods import BASELINES, METHODS
from circakit.rhythms.summary import summarise
from circakit.rhythms.universal.detector import UniversalDetector
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.regression import regress
from circakit.stats.scales import SCALES, recognise
from circakit.tables.study import parse_study

log = logging.getLogger(__name__)


def detect(
    table: pd.DataFrame, samples: pd.DataFrame | None = None, **options: Any
) -> pd.DataFrame:
    """Test each feature for a rhythm, and estimate its period, peak and amplitude.

    The options are those of `detection`, which also gives the sample checks and feeds the plots.
    """
    return detection(table, samples, **options).results


def detection(
    table: pd.DataFrame,
    samples: pd.DataFrame | None = None,
    *,
    by: str | None = None,
    period: tuple[float, float] = CIRCADIAN,
    method: str = "biocycle",
    scale: str = "auto",
    model: UniversalDetector | None = None,
) -> Analysis:
    """Identifiers are the index or the first column. Times come from the headers, or `samples`.

    `samples` has `sample`, `time_h`, and optionally `condition` or the column that `by` names.
    `model` replaces the shipped detector.
    """
    check_choice("method", method, METHODS)
    check_choice("scale", scale, SCALES)
    periods = Periods(*map(float, period))
    if not 0 < periods.shortest <= periods.longest < np.inf:
        raise InputError("the period range must be two positive numbers, the shorter first.")
    study = parse_study(table, samples, by)
    if scale == "auto":
        scale = recognise(study.values) if method == "biocycle" else "as-is"
    courses = courses_of(study, scale, periods)
    _state_assumptions(courses, periods, method)
    checks = sample_checks(study, courses, scale, periods)
    detector = (model or UniversalDetector.load()) if method == "biocycle" else BASELINES[method]
    results, curves = [], []
    for course in courses:
        result = summarise(detector, course.values, course.times, periods, course.status)
        drift = method == "biocycle" and periods.can_tell_drift(course.times)
        curves.append(_curves(course, result, result.pop("peak_time_h").to_numpy(), drift))
        result.insert(0, "id", study.ids)
        if len(courses) > 1:
            result.insert(1, "condition", course.condition)
        results.append(result)
    return Analysis(
        results=pd.concat(results).sort_index(kind="stable").reset_index(drop=True),
        checks=checks,
        study=study,
        courses=courses,
        curves=curves,
        rhythmic=np.array([result.q_value < SIGNIFICANT for result in results]),
        peaks=np.array([result.peak_h for result in results]),
        cycle=periods.middle,
        logged=scale != "as-is",
    )


def _state_assumptions(courses: list[Course], periods: Periods, method: str) -> None:
    if periods.shortest < DAY_H < periods.longest and periods.middle != DAY_H:
        log.warning(
            "Peaks are modulo %g h, the middle of the period range, not 24.", periods.middle
        )
    if method == "biocycle" and not all(periods.can_tell_drift(each.times) for each in courses):
        log.warning(
            "The samples span less than %g h, so a drift cannot be told from a rhythm: "
            "p-values test against no dependence on time.",
            periods.middle,
        )


def _curves(course: Course, result: pd.DataFrame, peak: Array, drift: bool) -> Curves:
    """The reported wave, on the level, and the drift if there may be one, that fit the rest."""
    amplitude, period = result.amplitude.to_numpy(), result.period_h.to_numpy()
    drawn = ~np.isnan(amplitude + period + peak)
    angle = 2 * np.pi * (course.times - peak[drawn, None]) / period[drawn, None]
    rest = course.values[drawn] - amplitude[drawn, None] * np.cos(angle)
    line = regress(rest, course.times[None] * drift)
    level, slope = np.full((2, len(drawn)), np.nan)
    level[drawn], slope[drawn] = line.intercept, line.coefficients[:, 0]
    return Curves(level, slope, amplitude, period, peak)
