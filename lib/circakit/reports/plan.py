"""The report of `plan`."""

from circakit.plots import power_curve
from circakit.reports.page import KeyNumber, Page
from circakit.rhythms.plan.result import Plan


def plan_page(plan: Plan) -> Page:
    """Make the page of a planned design's power."""
    guide = (
        f"Power is the share of the true {plan.sought} that are found, and calls is the number of "
        "features that would be called. The simulated noise is normal and independent."
    )
    caption = f"Power by replicates. The {plan.sought} found, and how well they are timed."
    design = plan.chosen_design
    return Page(
        heading="Power of a design",
        numbers=[
            KeyNumber(f"{design.replicates:.0f}", f"at each time: {design.samples:.0f} samples"),
            KeyNumber(f"{design.power:.0%}", f"of the {plan.sought} found at q < {plan.fdr:g}"),
        ],
        summary=[plan.headline],
        model_notes=plan.details,
        figures={caption: power_curve(plan)},
        table=plan.results,
        guide=guide,
    )
