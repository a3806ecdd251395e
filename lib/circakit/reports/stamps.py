"""The reports of `clock` and `geo`."""

from circakit import plots
from circakit.reports.page import Page, led_by
from circakit.stats.circular import DAY_H
from circakit.timing.result import TimeStamps

UNCERTAIN = (
    "Do not use an uncertain time: that sample shows no sign of a working clock, or is unlike the "
    "model's tissues."
)
ZT = "ZT is zeitgeber time, the hours since lights on: in 12 h of light, the night is ZT12 to ZT24."


def stamps_page(stamps: TimeStamps) -> Page:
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
        summary=[stamps.headline, *stamps.details, *[ZT] * (stamps.species == "mouse"), UNCERTAIN],
        figures=figures,
        table=led_by(table, ["sample", "status", "time_h", "width_h", "low_h", "high_h"]),
        guide="The 90% interval runs forward from low_h to high_h, through midnight if need be, "
        "and is width_h long. An ok time does not prove that the clock runs: a stopped clock can "
        "look like a time of day.",
        alerts=stamps.alerts,
        tables={} if stamps.groups is None else {"Conditions": stamps.groups},
    )
