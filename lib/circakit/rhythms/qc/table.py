"""The sample checks of a whole study, as a table and as messages."""

import logging
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names
from circakit.preprocess.scales import ValueKind, possible_kinds
from circakit.preprocess.scaling import scale_study
from circakit.rhythms.conditions import Condition, split_conditions
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.prepare import PreparedStudy
from circakit.rhythms.qc.sample_times import (
    FITS_ANOTHER_TIME,
    FITS_NO_TIME,
    NO_PARTNER,
    NOT_CHECKED,
    check_samples,
)
from circakit.stats.circular import circular_distance

log = logging.getLogger(__name__)


def sample_checks(
    prepared: PreparedStudy, periods: PeriodRange, *, stated_times: bool = True
) -> pd.DataFrame:
    """Check each sample against its stated time, and warn of those that do not fit.

    The table has a row for each sample. A suspect sample stays in the analysis. Samples that could
    not be checked get no warning, since they ask nothing of the user: `summary()` counts them.
    Without `stated_times`, no row has a say, so that none is checked.
    """
    tables = []
    for condition in _conditions_to_check(prepared, periods):
        testable = condition.values[(condition.status == "ok") & stated_times]
        verdicts = check_samples(testable, condition.times, periods)
        partners = np.asarray(condition.samples)[verdicts.partner]
        columns = {
            "sample": condition.samples,
            "condition": condition.name,
            "time_h": condition.times,
            "status": verdicts.status,
            "best_time_h": verdicts.best_time_h % periods.cycle,
            "swapped_with": np.where(verdicts.partner == NO_PARTNER, "", partners),
            "visible_error_h": verdicts.visible_error_h,
            "visible_swap_h": verdicts.visible_swap_h,
        }
        tables.append(pd.DataFrame(columns))
    checks = pd.concat(tables, ignore_index=True)
    for warning in suspect_sample_warnings(checks, periods.cycle):
        log.warning("%s", warning)
    return checks


def suspect_sample_warnings(checks: pd.DataFrame, cycle: float) -> Iterator[str]:
    """Yield a sentence for each swapped pair, and for each other sample that is suspect."""
    suspects = checks[checks.status.isin([FITS_ANOTHER_TIME, FITS_NO_TIME])]
    unmentioned_times = dict(zip(suspects["sample"], suspects.time_h, strict=True))
    for check in suspects.itertuples():
        if unmentioned_times.pop(check.sample, None) is None:
            continue
        name = format_names([check.sample])
        if check.swapped_with in unmentioned_times:
            partner_time = unmentioned_times.pop(check.swapped_with)
            yield (
                f"Check the samples {name} and {format_names([check.swapped_with])}: they look "
                f"swapped. They are labelled {check.time_h:g} h and {partner_time:g} h, but each "
                "fits the other's time far better."
            )
            continue
        if check.status == FITS_ANOTHER_TIME:
            is_other_time = circular_distance(checks.time_h, check.time_h, cycle) > 0
            other_times = np.unique(checks.time_h[is_other_time])
            # Rounded, so that of two times a whole cycle apart the earlier is named.
            distances = circular_distance(other_times, check.best_time_h, cycle).round(6)
            finding = f"fits {other_times[distances.argmin()]:g} h far better"
        else:
            finding = "fits no time"
        yield f"Check the sample {name}: it is labelled {check.time_h:g} h, but {finding}."


def suspects_verdict(checks: pd.DataFrame) -> str:
    """Count the suspect samples or, if there are none, say how large an error would have shown."""
    n_suspects = checks.status.isin([FITS_ANOTHER_TIME, FITS_NO_TIME]).sum()
    if n_suspects:
        return f"Suspect: {n_suspects}, still included in these results."
    # The median sample of the least clear condition speaks for the study.
    checked = checks[checks.status != NOT_CHECKED]
    visible = checked[["visible_swap_h", "visible_error_h"]].fillna(np.inf)
    swap, error = np.ceil(visible.groupby(checked.condition).median().max())
    if np.isinf(swap):
        return (
            "Suspect: none, but the samples scatter so widely that a wrong label could be missed."
        )
    single = "one wrong label could be missed"
    if np.isfinite(error):
        single = f"so would one label wrong by {error:g} h"
    return (
        f"Suspect: none. A swap of samples {swap:g} h or more apart would probably have shown, "
        f"{'and' if np.isfinite(error) else 'but'} {single}."
    )


def _conditions_to_check(prepared: PreparedStudy, periods: PeriodRange) -> list[Condition]:
    """Return the prepared conditions, or scale them afresh if their values were left unlogged.

    A baseline leaves counts as they are, and then every deep library would look like a bad sample.
    """
    study = prepared.study
    if prepared.scaled.scale == "as-is" and possible_kinds(study.values) == {ValueKind.UNLOGGED}:
        with suppress(InputError):
            return split_conditions(study, scale_study(study, periods.middle))
    return prepared.conditions
