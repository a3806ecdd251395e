"""Choosing the report's page for each kind of result."""

from dataclasses import replace
from pkgutil import resolve_name

from circakit.reports.page import Page
from circakit.results import Result

# The function that builds the page, for each class of result. Both are named and not imported, so
# that one command's report loads no other's modules.
PAGE_BUILDERS = {
    "Detection": "circakit.reports.study.detection_page",
    "UntimedDetection": "circakit.reports.stamps.untimed_page",
    "Comparison": "circakit.reports.study.comparison_page",
    "Pathways": "circakit.reports.pathways.pathways_page",
    "Plan": "circakit.reports.plan.plan_page",
    "TimeStamps": "circakit.reports.stamps.stamps_page",
    "Periodicity": "circakit.reports.periods.periods_page",
    "Inference": "circakit.reports.network.network_page",
}


def report_page(result: Result) -> Page:
    """Build a result's report, with the record of how the result was made."""
    page: Page = resolve_name(PAGE_BUILDERS[type(result).__name__])(result)
    return replace(page, made=result.made)
