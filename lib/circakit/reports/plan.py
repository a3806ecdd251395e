"""The report of `plan`."""

from circakit.plots import power_curve
from circakit.reports.page import Page
from circakit.rhythms.plan.power import Plan


def plan_page(plan: Plan) -> Page:
    guide = (
        f"Power is the share of the true {plan.sought} that are found, and calls is the number of "
        "features that would be called. The simulated noise is normal and independent."
    )
    figures = {
        f"Power by replicates. The {plan.sought} found, and how well they are timed.": power_curve(
            plan
        )
    }
    return Page("Power of a design", [plan.headline, *plan.details], figures, plan.results, guide)
