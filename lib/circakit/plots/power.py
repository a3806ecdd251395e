"""The result of `planning`."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from circakit.plots import style
from circakit.plots.given import table_of
from circakit.rhythms.plan.power import ENOUGH_POWER


def power_curve(plan: object) -> Figure:
    """The power, and the error of a peak, for each number of replicates."""
    needed = {"replicates", "samples", "power", "power_se", "peak_error_h"}
    table = table_of(plan, "plan", needed, "circakit.plan(...) or circakit.planning(...)")
    figure, (power, error) = style.panels(2, 2, size=(3.6, 2.8))
    power.errorbar(table.replicates, table.power, table.power_se, marker="o", clip_on=False)
    power.axhline(ENOUGH_POWER, color=style.GREY, linestyle=":", linewidth=0.8)
    power.set(ylabel="Power", ylim=(0, 1))
    power.yaxis.set_major_formatter(PercentFormatter(1))
    error.plot(table.replicates, table.peak_error_h, "o-")
    error.set(ylabel="Median error of a peak (h)", ylim=(0, None))
    for panel in (power, error):
        panel.set_xticks(
            table.replicates, list(map("{}\n({})".format, table.replicates, table.samples))
        )
        panel.set_xlabel("Replicates (samples)")
    return figure
