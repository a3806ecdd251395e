"""A study made ready for `detect` and `compare`: its conditions, and its suspect samples."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, option, some
from circakit.rhythms import checks
from circakit.rhythms.fits import Periods
from circakit.rhythms.model import NOTHING, Known
from circakit.rhythms.scaling import Scaled, on_scale
from circakit.rhythms.summary import FEWEST_TIMES, statuses
from circakit.stats.arrays import Array
from circakit.stats.circular import distance
from circakit.stats.scales import Kind, possible_kinds
from circakit.study import Study

log = logging.getLogger(__name__)


class Condition(NamedTuple):
    """One condition's samples, on the scale analysed, with each row's status."""

    name: str
    columns: Array  # The samples' places in the study.
    samples: Array
    times: Array
    values: Array
    status: Array
    known: Known = NOTHING


def conditions_of(study: Study, scaled: Scaled, periods: Periods) -> list[Condition]:
    level = logging.INFO if scaled.values is study.values else logging.WARNING
    log.log(level, "Values: %s.", scaled.account)
    if (blank := np.isnan(scaled.values).all(axis=0)).any():
        log.warning("Left out, as they hold no values: %s.", some(study.names[blank], 200))
    for name in study.condition_order:
        _check_design(study.times[(study.conditions == name) & ~blank], periods, name)
    return list(_split(study, scaled))


def sample_checks(
    study: Study, scaled: Scaled, conditions: list[Condition], periods: Periods
) -> pd.DataFrame:
    """Name each sample that does not fit its label. The analysis still uses it."""
    if scaled.scale == "as-is" and possible_kinds(study.values) == {Kind.UNLOGGED}:
        # Unlogged, every deep library would look like a bad sample.
        with suppress(InputError):
            conditions = list(_split(study, on_scale(study, periods.middle)))
    parts = []
    for own in conditions:
        verdicts = checks.check_samples(own.values[own.status == "ok"], own.times, periods)
        columns = {"sample": own.samples, "condition": own.name, "time_h": own.times}
        parts.append(pd.DataFrame(columns | verdicts._asdict()))
    table = pd.concat(parts, ignore_index=True)
    for complaint in complaints(table, periods.cycle):
        log.warning("%s", complaint)
    if (unchecked := table[table.status == checks.UNCHECKED]).size:
        where = f" in {some(unchecked.condition.unique())}" if len(conditions) > 1 else ""
        whose = f" of {some(unchecked['sample'])}" if len(unchecked) < len(table) else ""
        log.info("There are too few samples or rhythms%s to check the time labels%s.", where, whose)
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


def _split(study: Study, scaled: Scaled) -> Iterator[Condition]:
    gaps = np.isnan(scaled.values)
    for name in study.condition_order:
        columns = np.flatnonzero((study.conditions == name) & ~gaps.all(axis=0))
        times, values = study.times[columns], scaled.values[:, columns]
        status = statuses(values, times)
        status[~scaled.expressed] = "unexpressed"
        if scaled.values is not study.values:
            # Normalising gives a constant row the pattern of the library sizes.
            flat = statuses(np.where(gaps, np.nan, study.values)[:, columns], times) != "ok"
            status[(status == "ok") & flat] = "constant"
        yield Condition(name, columns, study.names[columns], times, values, status)


def _check_design(times: Array, periods: Periods, condition: str) -> None:
    distinct, where = np.unique(times), f" in the condition {condition!r}" if condition else ""
    if len(distinct) < FEWEST_TIMES:
        raise InputError(
            f"a rhythm needs values at {FEWEST_TIMES} times or more, but there are "
            f"{len(distinct)}{where}. If the times were misread, give a sample sheet "
            f"({option('samples')})."
        )
    if np.ptp(distinct) < periods.shortest / 2 or np.diff(distinct).min() >= periods.middle / 2:
        raise InputError(
            f"{len(distinct)} times from {distinct[0]:g} to {distinct[-1]:g} h{where} cannot show "
            f"a period of {periods.middle:g} h: they must span half a cycle, and be less than "
            "half a cycle apart. Check that the times are hours, and the period range."
        )
