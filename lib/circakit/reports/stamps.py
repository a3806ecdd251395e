"""The reports of `clock` and `geo`."""

from circakit import plots
from circakit.reports.page import Page
from circakit.timing.result import TimeStamps


def stamps_page(stamps: TimeStamps) -> Page:
    figures = {"A ring for each timed sample, the first outermost.": plots.dial(stamps)}
    if stamps.groups is not None:
        caption = (
            "Each condition's clock, with 90% intervals. A running clock's samples follow their "
            "stated times; a stopped clock's all read one time, or none in particular."
        )
        figures = {caption: plots.clock_groups(stamps)} | figures
    return Page(
        heading="Times of day",
        summary=[stamps.headline, *stamps.details],
        figures=figures,
        table=stamps.results,
        guide="The 90% interval runs clockwise from low_h to high_h. An uncertain sample shows no "
        "sign of a working clock, or is unlike the model's tissues. An ok one does not prove that "
        "its clock runs: a stopped clock can look like a time of day.",
        alerts=stamps.alerts,
    )
