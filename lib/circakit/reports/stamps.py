"""The reports of `clock`, `geo` and `detect --untimed`."""

from dataclasses import replace
from typing import Any

import pandas as pd

from circakit import plots
from circakit.reports.page import KeyNumber, Page, move_to_front
from circakit.reports.study import MOST_COUNTED_CONDITIONS, detection_page
from circakit.stats.circular import DAY_H
from circakit.timing.result import STRENGTH_NOTE, TimeStamps, earlier_or_later
from circakit.timing.untimed import UntimedDetection

DIAL_CAPTION = "A ring for each sample, the first outermost."
GROUPS_CAPTION = (
    "Each condition's clock. A running clock's samples follow the time of day; a stopped clock's "
    f"all read one time, or none in particular. {STRENGTH_NOTE} Bars are 90% intervals."
)
UNCERTAIN_NOTE = "Do not use an uncertain time. The table gives the reason for each."
INTERVAL_GUIDE = (
    "The 90% interval runs forward from low_h to high_h, through midnight if need be, and is "
    "width_h long. An ok time does not prove that the clock runs: a stopped clock can look like a "
    "time of day."
)
ZT_NOTE = (
    "ZT is zeitgeber time, the hours since lights on: in 12 h of light, the night is ZT12 to ZT24."
)


def stamps_page(stamps: TimeStamps) -> Page:
    """Make the page of samples' estimated times of day, and of any conditions' clocks."""
    summary = [stamps.headline, *(line for line in stamps.details if line != STRENGTH_NOTE)]
    if stamps.species == "mouse":
        summary.append(ZT_NOTE)
    if not stamps.by_bioclock:
        summary.append(UNCERTAIN_NOTE)
    figures = {f"Times of day. {DIAL_CAPTION}": plots.dial(stamps)}
    if stamps.groups is not None:
        figures = {GROUPS_CAPTION: plots.clock_groups(stamps)} | figures
    return Page(
        heading="Times of day",
        numbers=[*_verdict_numbers(stamps.groups), *_sample_numbers(stamps.results)],
        summary=summary,
        figures=figures,
        table=_sample_table(stamps),
        guide="" if stamps.by_bioclock else INTERVAL_GUIDE,
        alerts=stamps.alerts,
        extra_tables={} if stamps.groups is None else {"Conditions": stamps.groups},
        table_notes={"Conditions": [f"A positive shift_h is an earlier clock. {STRENGTH_NOTE}"]},
    )


def untimed_page(analysis: UntimedDetection) -> Page:
    """Make `detect`'s page, with the times that were inferred for the samples."""
    page = detection_page(analysis)
    dial = {f"Inferred times of day. {DIAL_CAPTION}": plots.dial(analysis.stamps)}
    genes = KeyNumber(f"{analysis.stamps.genes_found.max()}", "clock genes gave their times")
    return replace(
        page,
        heading="Rhythms at inferred times",
        numbers=[*page.numbers, genes],
        figures={**page.figures, **dial},
        extra_tables={"Inferred times": analysis.stamps},
    )


def _sample_numbers(table: pd.DataFrame) -> list[KeyNumber]:
    """Count the times that are `ok`, and give their usual margin of error if they have one."""
    ok = table[table.status == "ok"]
    numbers = [KeyNumber(f"{len(ok):,}", f"of {len(table):,} samples have a time that is ok")]
    if ok.high_h.notna().any():
        margin = ((ok.high_h - ok.time_h) % DAY_H).median()
        numbers.append(KeyNumber(f"±{margin:.1f} h", "is their median 90% interval"))
    return numbers


def _verdict_numbers(groups: pd.DataFrame | None) -> list[KeyNumber]:
    """Give the verdict on each condition but the reference, or count the verdicts if many."""
    if groups is None:
        return []
    judged = groups[groups.condition != groups.compared_with]
    if len(judged) <= MOST_COUNTED_CONDITIONS:
        return [_verdict_number(row) for row in judged.itertuples()]
    return [
        KeyNumber(f"{count}", f"of {len(judged)} conditions: {verdict}")
        for verdict, count in judged.verdict.value_counts().items()
    ]


def _verdict_number(row: Any) -> KeyNumber:
    clock = f"the clock of {row.condition or 'these samples'}"
    if row.verdict == "shifted":
        return KeyNumber(earlier_or_later(row.shift_h), f"runs {clock}")
    return KeyNumber(row.verdict.capitalize(), f"is the verdict on {clock}")


def _sample_table(stamps: TimeStamps) -> pd.DataFrame:
    """Lay out the samples, each with the width of its interval and its condition's verdict."""
    table = stamps.results
    if stamps.by_bioclock:
        table = table.drop(columns=["low_h", "high_h"])
        return move_to_front(table, ["sample", "status", "time_h", "reason"])
    table = table.assign(width_h=(table.high_h - table.low_h) % DAY_H)
    first = ["sample", "status", "time_h", "width_h", "low_h", "high_h", "reason"]
    if stamps.groups is not None:
        table["verdict"] = table.condition.map(stamps.groups.set_index("condition").verdict)
        first.insert(2, "verdict")
    return move_to_front(table, first)
