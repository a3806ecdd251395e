"""Choosing the report's page for each kind of result."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from circakit.networks.result import Inference
from circakit.recordings.result import Periodicity
from circakit.reports.network import network_page
from circakit.reports.page import Page
from circakit.reports.pathways import pathways_page
from circakit.reports.periods import periods_page
from circakit.reports.plan import plan_page
from circakit.reports.stamps import stamps_page
from circakit.reports.study import comparison_page, detection_page
from circakit.results import Result
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.detect.result import Detection
from circakit.rhythms.pathways.result import Pathways
from circakit.rhythms.plan.result import Plan
from circakit.timing.result import TimeStamps
from circakit.timing.untimed import UntimedDetection

PAGE_BUILDERS: dict[type[Result], Callable[[Any], Page]] = {
    Detection: detection_page,
    UntimedDetection: detection_page,
    Comparison: comparison_page,
    Pathways: pathways_page,
    Plan: plan_page,
    TimeStamps: stamps_page,
    Periodicity: periods_page,
    Inference: network_page,
}


def report_page(result: Result) -> Page:
    """Build a result's report, with the record of how the result was made."""
    build_page = PAGE_BUILDERS[type(result)]
    return replace(build_page(result), made=result.made)
