"""`circakit detect`."""

import logging

import numpy as np
import pandas as pd

from circakit.arrays import Array
from circakit.circular import DAY_H
from circakit.errors import InputError, check_choice, some
from circakit.rhythms.fits import CIRCADIAN, Detector, Periods
from circakit.rhythms.scaling import SCALES, Scaled, recognise, rescale
from circakit.rhythms.summary import FEWEST_TIMES, statuses, summarise
from circakit.rhythms.universal.detector import UniversalDetector
from circakit.tables.study import Study, parse_study

log = logging.getLogger(__name__)

METHODS = ("biocycle", "jtk", "ls", "arser", "meta2d", "cosinor")
# A table this small can have a column of zeros without a failed sample.
FEW_ROWS = 10


def detect(
    table: pd.DataFrame,
    samples: pd.DataFrame | None = None,
    *,
    period: tuple[float, float] = CIRCADIAN,
    method: str = "biocycle",
    scale: str = "auto",
    model: UniversalDetector | None = None,
) -> pd.DataFrame:
    """Test each row of `table` for a rhythm, and estimate its period, peak and amplitude.

    Identifiers are the index or the first column. Times come from the headers, or from `samples`
    (`sample`, `time_h`, optionally `condition`). `model` replaces the shipped detector.
    """
    check_choice("method", method, METHODS)
    check_choice("scale", scale, SCALES)
    periods = Periods(*map(float, period))
    if not 0 < periods.shortest <= periods.longest < np.inf:
        raise InputError("the period range must be two positive numbers, the shorter first.")
    study = parse_study(table, samples)
    if scale == "auto":
        scale = recognise(study.values) if method == "biocycle" else "as-is"
    scaled = _rescaled(study, scale)
    if periods.shortest < DAY_H < periods.longest and periods.middle != DAY_H:
        log.warning(
            "Peaks are modulo %g h, the middle of the period range, not 24.", periods.middle
        )
    detector = (model or UniversalDetector.load()) if method == "biocycle" else _baseline(method)
    results = []
    for condition in study.condition_order:
        columns = (study.conditions == condition) & ~np.isnan(study.values).all(axis=0)
        times, values = study.times[columns], scaled.values[:, columns]
        _check_design(times, periods, condition)
        status = statuses(values, times)
        status[~scaled.expressed] = "unexpressed"
        # Normalising gives a constant row the pattern of the library sizes.
        status[(status == "ok") & (statuses(study.values[:, columns], times) != "ok")] = "constant"
        if method == "biocycle" and not periods.can_tell_drift(times):
            log.warning(
                "The samples span less than %g h, so a drift cannot be told from a rhythm: "
                "p-values test against no dependence on time.",
                periods.middle,
            )
        result = summarise(detector, values, times, periods, status)
        result.insert(0, "id", study.ids)
        if len(study.condition_order) > 1:
            result.insert(1, "condition", condition)
        results.append(result)
    return pd.concat(results).sort_index(kind="stable").reset_index(drop=True)


def _rescaled(study: Study, scale: str) -> Scaled:
    empty = (np.fmax.reduce(study.values, axis=0) == 0) & (len(study.ids) > FEW_ROWS)
    if scale != "as-is" and empty.any():
        raise InputError(f"{some(study.samples[empty])}: nothing but zeros. Remove these samples.")
    scaled = rescale(study.values, scale)
    log.log(logging.INFO if scale == "as-is" else logging.WARNING, "Values: %s.", scaled.account)
    return scaled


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


def _baseline(method: str) -> Detector:
    # Imported here, since the default method should not wait for scipy.signal.
    from circakit.rhythms.baselines.registry import BASELINES

    return BASELINES[method]
