"""The reports of `clock` and `geo`."""

import pandas as pd

from circakit import plots
from circakit.reports.page import Page, move_to_front
from circakit.stats.circular import DAY_H
from circakit.timing.result import TimeStamps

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
    summary = [stamps.headline, *stamps.details]
    if stamps.species == "mouse":
        summary.append(ZT_NOTE)
    if not stamps.by_bioclock:
        summary.append(UNCERTAIN_NOTE)
    figures = {"Times of day. A ring for each sample, the first outermost.": plots.dial(stamps)}
    if stamps.groups is not None:
        caption = (
            "Each condition's clock. Intervals are 90%. A running clock's samples follow their "
            "stated times; a stopped clock's all read one time, or none in particular."
        )
        figures = {caption: plots.clock_groups(stamps)} | figures
    return Page(
        heading="Times of day",
        summary=summary,
        figures=figures,
        table=_sample_table(stamps),
        guide="" if stamps.by_bioclock else INTERVAL_GUIDE,
        alerts=stamps.alerts,
        extra_tables={} if stamps.groups is None else {"Conditions": stamps.groups},
    )


def _sample_table(stamps: TimeStamps) -> pd.DataFrame:
    """Lay out the samples, each with the width of its interval and its condition's verdict."""
    table = stamps.results
    if stamps.by_bioclock:
        table = table.drop(columns=["low_h", "high_h", "reason"])
        return move_to_front(table, ["sample", "status", "time_h"])
    table = table.assign(width_h=(table.high_h - table.low_h) % DAY_H)
    first = ["sample", "status", "time_h", "width_h", "low_h", "high_h", "reason"]
    if stamps.groups is not None:
        table["verdict"] = table.condition.map(stamps.groups.set_index("condition").verdict)
        first.insert(2, "verdict")
    return move_to_front(table, first)
