"""Inferred networks against true ones."""

import pandas as pd
from matplotlib.figure import Figure

from circakit.plots import style
from circakit.research.figures.roc import roc_frame


def roc_panels(curves: pd.DataFrame, aucs: pd.DataFrame) -> Figure:
    cases = curves.groupby(["network", "hours_observed"], sort=False)
    areas = aucs.set_index(["network", "hours_observed", "method"]).sort_index().auc
    figure, axes = style.panels(len(cases), 5, size=(2.7, 2.6), share=True)
    for panel, ((network, hours), own) in zip(axes, cases, strict=True):
        for method, curve in own.groupby("method", sort=False):
            area = areas[network, hours, method]
            dashes = "-" if method == "afgc" else "--"
            panel.plot(curve.fpr, curve.tpr, dashes, label=f"{method.upper()}: AUC {area:.3f}")
        style.title(panel, f"{network}, {hours:g} h of rises")
        style.legend(panel, "lower right")
    roc_frame(figure, axes)
    return figure


SWEEP_AXES = {
    "hours_observed": "Hours of rises observed",
    "interval_min": "Minutes between frames",
    "noise": "Noise SD / SD of changes",
    "species": "Trace analysed",
    "coupling": "Coupling strength",
    "phase_gap_h": "Hours between the chains' phases",
}


def sweep_panels(sweeps: pd.DataFrame) -> Figure:
    """Bars are standard deviations over runs."""
    cases = sweeps.groupby(["sweep", "network"], sort=False)
    figure, axes = style.panels(len(cases), 4)
    for panel, ((sweep, network), own) in zip(axes, cases, strict=True):
        if sweep == "phase_gap_h":  # Its lines are ways to pick the rises, not the two methods.
            panel.set_prop_cycle(color=[style.GREEN, style.PURPLE])
        for method, line in own.groupby("method", sort=False):
            marks = "o" if sweep == "species" else "o-"
            panel.errorbar(
                line.x, line.auc, line.auc_sd, fmt=marks, markersize=3, capsize=2, label=method
            )
        panel.axhline(0.5, color=style.GREY, linestyle=":", linewidth=0.8)
        panel.set(xlabel=SWEEP_AXES[sweep], ylabel="AUC", ylim=(0.3, 1.03))
        if sweep == "coupling":
            panel.set_xscale("log")
        elif sweep == "species":
            panel.set_xlim(-0.5, 2.5)
            panel.set_xticks(
                range(3), ["mRNA", "cytoplasmic\nprotein", "nuclear\nprotein"], fontsize=8
            )
        style.title(panel, network)
    for panel in (axes[0], axes[-1]):
        style.legend(panel, "lower right")
    return figure
