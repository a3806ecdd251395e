"""The reports of `clock` and `geo`."""

from circakit import plots
from circakit.reports.page import Page
from circakit.timing.result import TimeStamps


def stamps_page(stamps: TimeStamps) -> Page:
    return Page(
        heading="Times of day",
        summary=[stamps.headline],
        figures={"A ring for each timed sample, the first outermost.": plots.dial(stamps)},
        table=stamps.results,
        guide="Times are ZT. The 90% interval runs clockwise from low_h to high_h. An uncertain "
        "sample shows no sign of a working clock, or is unlike the model's tissues.",
    )
