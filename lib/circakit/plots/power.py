"""The figure of a planned study's power."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from circakit.plots import style
from circakit.plots.arguments import results_table
from circakit.rhythms.plan.result import ENOUGH_POWER


def power_curve(plan: object) -> Figure:
    """Draw the power, and the error of a peak, for each number of replicates in a plan."""
    needed = {"replicates", "samples", "power", "power_se", "peak_error_h"}
    table = results_table(plan, "plan", needed, "circakit.plan(...) or circakit.planning(...)")
    figure, (power, error) = style.panels(2, columns=2, size=(3.6, 2.8))
    power.errorbar(table.replicates, table.power, table.power_se, marker="o", clip_on=False)
    power.axhline(ENOUGH_POWER, **style.REFERENCE_LINE)
    power.set(ylabel="Power", ylim=(0, 1))
    power.yaxis.set_major_formatter(PercentFormatter(1))
    error.plot(table.replicates, table.peak_error_h, "o-")
    error.set(ylabel="Median error of a peak (h)", ylim=(0, None))
    labels = [f"{design.replicates}\n({design.samples})" for design in table.itertuples()]
    for panel in (power, error):
        panel.set_xticks(table.replicates, labels)
        panel.set_xlabel("Replicates (samples)")
    return figure
