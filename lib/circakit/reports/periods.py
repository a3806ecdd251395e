"""The report of `period`."""

from circakit import plots
from circakit.recordings.result import Periodicity
from circakit.reports.page import Page


def periods_page(found: Periodicity) -> Page:
    return Page(
        heading="Periods",
        summary=[found.headline, *found.details],
        figures={
            "Each rhythmic trace, and each condition's mean with its 90% interval. In brackets, "
            "how many traces are rhythmic.": plots.periods_by_condition(found),
            "Each trace on its own scale.": plots.plate(found),
        },
        table=found.results,
        guide="Intervals are 90%. The amplitude is at the trace's start, and halves in "
        "half_life_h; a rhythm that does not fade has none.",
        alerts=found.alerts,
    )
