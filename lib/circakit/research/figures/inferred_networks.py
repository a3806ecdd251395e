"""Figures of how well AFGC recovers simulated networks."""

import pandas as pd
from matplotlib.figure import Figure

from circakit.plots import style
from circakit.research.figures.roc import format_roc_axes

SWEEP_LABELS = {
    "hours_observed": "Hours of rises observed",
    "interval_min": "Minutes between frames",
    "noise": "Noise SD / SD of changes",
    "species": "Trace analysed",
    "coupling": "Coupling strength",
    "phase_gap_h": "Hours between the chains' phases",
}
# What each of the paper's figures shows: a network at some hours of rises, or a sweep.
ROC_FIGURES = {6: ("scn20", [6, 14, 28]), 12: ("dual-chain", [5]), 14: ("scn20", [14, 66])}
SWEEP_FIGURES = {7: "hours_observed", 15: "interval_min", 16: "noise", 17: "coupling"}


def roc_panels(curves: pd.DataFrame, aucs: pd.DataFrame) -> Figure:
    """Draw each method's ROC curve, with a panel for each network and length of recording."""
    if curves.empty:
        blank = style.EditableFigure(figsize=(4, 0.5))
        blank.text(0.5, 0.5, "This run does not simulate that case.", ha="center", va="center")
        return blank
    cases = curves.groupby(["network", "hours_observed"], sort=False)
    areas = aucs.set_index(["network", "hours_observed", "method"]).sort_index().auc
    figure, axes = style.panels(len(cases), columns=5, size=(2.7, 2.6), share=True)
    for panel, ((network, hours), case) in zip(axes, cases, strict=True):
        for method, curve in case.groupby("method", sort=False):
            area = areas[network, hours, method]
            dashes = "-" if method == "afgc" else "--"
            panel.plot(curve.fpr, curve.tpr, dashes, label=f"{method.upper()}: AUC {area:.3f}")
        style.set_title(panel, f"{network}, {hours:g} h of rises")
        style.panel_legend(panel, "lower right")
    format_roc_axes(figure, axes)
    return figure


def sweep_panels(sweeps: pd.DataFrame) -> Figure:
    """Draw the AUC along each sweep, with bars of one standard deviation over runs."""
    cases = sweeps.groupby(["sweep", "network"], sort=False)
    figure, axes = style.panels(len(cases), columns=4)
    for panel, ((sweep, network), points) in zip(axes, cases, strict=True):
        if sweep == "phase_gap_h":  # Its lines are ways to pick the rises, not the two methods.
            panel.set_prop_cycle(color=[style.GREEN, style.PURPLE])
        for method, line in points.groupby("method", sort=False):
            marks = "o" if sweep == "species" else "o-"
            panel.errorbar(
                line.x, line.auc, line.auc_sd, fmt=marks, markersize=3, capsize=2, label=method
            )
        panel.axhline(0.5, **style.REFERENCE_LINE)
        panel.set(xlabel=SWEEP_LABELS[sweep], ylabel="AUC", ylim=(0.3, 1.03))
        if sweep == "coupling":
            panel.set_xscale("log")
        elif sweep == "species":
            panel.set_xlim(-0.5, 2.5)
            panel.set_xticks(
                range(3), ["mRNA", "cytoplasmic\nprotein", "nuclear\nprotein"], fontsize=8
            )
        style.set_title(panel, network)
        style.panel_legend(panel)
    return figure
