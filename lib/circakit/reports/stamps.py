"""The reports of `clock` and `geo`."""

from circakit import plots
from circakit.reports.page import Page, move_to_front
from circakit.stats.circular import DAY_H
from circakit.timing.result import TimeStamps

UNCERTAIN_NOTE = (
    "Do not use an uncertain time: that sample shows no sign of a working clock, or is unlike the "
    "model's tissues."
)
ZT_NOTE = (
    "ZT is zeitgeber time, the hours since lights on: in 12 h of light, the night is ZT12 to ZT24."
)


def stamps_page(stamps: TimeStamps) -> Page:
    """Make the page of samples' estimated times of day, and of any conditions' clocks."""
    summary = [stamps.headline, *stamps.details]
    if stamps.species == "mouse":
        summary.append(ZT_NOTE)
    summary.append(UNCERTAIN_NOTE)
    figures = {"Times of day. A ring for each sample, the first outermost.": plots.dial(stamps)}
    if stamps.groups is not None:
        caption = (
            "Each condition's clock. Intervals are 90%. A running clock's samples follow their "
            "stated times; a stopped clock's all read one time, or none in particular."
        )
        figures = {caption: plots.clock_groups(stamps)} | figures
    table = stamps.results
    table = table.assign(width_h=(table.high_h - table.low_h) % DAY_H)
    return Page(
        heading="Times of day",
        summary=summary,
        figures=figures,
        table=move_to_front(table, ["sample", "status", "time_h", "width_h", "low_h", "high_h"]),
        guide="The 90% interval runs forward from low_h to high_h, through midnight if need be, "
        "and is width_h long. An ok time does not prove that the clock runs: a stopped clock can "
        "look like a time of day.",
        alerts=stamps.alerts,
        extra_tables={} if stamps.groups is None else {"Conditions": stamps.groups},
    )
