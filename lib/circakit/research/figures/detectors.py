"""Figures that set the detectors of rhythms side by side, as the BIO_CYCLE paper does."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from circakit.plots import style
from circakit.research.figures.roc import format_roc_axes

# Each method's label and colour.
METHOD_STYLES = {
    "dnn_f": ("DNN$_F$", style.BLUE),
    "dnn_g": ("DNN$_G$", style.SKY),
    "arser": ("ARSER", style.ORANGE),
    "ls": ("Lomb-Scargle", style.GREEN),
    "jtk": ("JTK_CYCLE", style.RED),
    "meta2d": ("MetaCycle", style.PURPLE),
}
AXIS_LABELS = {
    "roc": ("False-positive rate", "True-positive rate"),
    "snr": ("Signal-to-noise ratio", "AUC"),
    "accuracy": ("p-value cut-off (dashed: the MLP's own yes or no)", "Accuracy"),
    "missing": ("Replicates removed at each time, of 3", "AUC"),
}


def curve_panels(curves: pd.DataFrame, name: str) -> Figure:
    """Draw the kind of curve that `name` picks from AXIS_LABELS (the paper's Figures 6 to 9).

    Each data set has a panel, and each method a line with a band of one standard error.
    """
    shown = curves[curves.curve == name]
    figure, axes = style.panels(shown.dataset.nunique(), columns=3, share=True)
    for panel, (dataset, points) in zip(axes, shown.groupby("dataset", sort=False), strict=True):
        for method, (label, colour) in METHOD_STYLES.items():
            line = points[points.method == method]
            panel.plot(line.x, line.y, color=colour, label=label, linewidth=1.2)
            panel.fill_between(
                line.x, line.y - line.se, line.y + line.se, color=colour, alpha=0.2, linewidth=0
            )
        if name == "accuracy":
            binary = curves[(curves.curve == "binary") & (curves.dataset == dataset)]
            _finish_accuracy_panel(panel, binary)
        elif name != "roc":
            panel.set_xticks(points.x.unique())
        style.set_title(panel, _design_name(dataset))
    if name == "roc":
        format_roc_axes(figure, axes)
    style.label_all(figure, *AXIS_LABELS[name])
    figure.set_figwidth(figure.get_figwidth() + 1.2)  # For the legend.
    figure.legend(
        *axes[0].get_legend_handles_labels(), loc="outside right upper", frameon=False, fontsize=8
    )
    return figure


def missing_replicate_panels(table: pd.DataFrame) -> Figure:
    """Draw the AUC as replicates go missing (Figure 9), from the table of that name."""
    points = [
        table.assign(x=removed, y=table[f"missing_{removed}"], se=table[f"missing_{removed}_se"])
        for removed in range(3)
    ]
    return curve_panels(pd.concat(points).assign(curve="missing"), "missing")


def _finish_accuracy_panel(panel: Axes, binary: pd.DataFrame) -> None:
    """Add the accuracy of each MLP's yes or no, which needs no cut-off, and mark p = 0.05."""
    for method, line in binary.groupby("method"):
        _, colour = METHOD_STYLES[method]
        panel.plot(line.x, line.y, "--", color=colour, linewidth=1)
    panel.axvline(0.05, **style.REFERENCE_LINE)
    panel.set_xscale("log")


def p_value_histograms(curves: pd.DataFrame) -> Figure:
    """Draw each method's p-values on the first data set, for periodic and aperiodic series.

    A calibrated method's aperiodic bars lie along the dotted line.
    """
    first = curves[curves.dataset == curves.dataset.iloc[0]]
    figure, axes = style.panels(len(METHOD_STYLES), columns=3, size=(2.5, 2.2), share=True)
    for panel, (method, (label, _)) in zip(axes, METHOD_STYLES.items(), strict=True):
        for kind, colour in (("periodic", style.GREEN), ("aperiodic", style.RED)):
            bars = first[(first.method == method) & (first.curve == f"p_{kind}")]
            panel.stairs(bars.y, [*bars.x, 1], color=colour, label=kind, linewidth=1.3)
        panel.axhline(1 / len(bars), **style.REFERENCE_LINE)
        panel.set_title(label, fontsize=10)
    style.panel_legend(axes[0], "upper right")
    style.label_all(figure, f"p-value ({_design_name(first.dataset.iloc[0])})", "Share of signals")
    return figure


def real_examples(examples: pd.DataFrame) -> Figure:
    """Draw labelled real series, periodic in green and aperiodic in red (the paper's Figure 4)."""
    groups = examples.sort_values("label", ascending=False, kind="stable").groupby(
        ["label", "dataset", "id"], sort=False
    )
    figure, axes = style.panels(len(groups), columns=5, size=(2.4, 1.9))
    for panel, ((periodic, dataset, name), series) in zip(axes, groups, strict=True):
        colour = style.GREEN if periodic else style.RED
        panel.plot(series.time_h, series.level, ".", color=colour, alpha=0.5, markersize=3)
        panel.plot(series.groupby("time_h")["level"].mean(), color=colour)
        panel.set_title(f"{dataset}\n{name}", fontsize=8)
    style.label_all(figure, "Time (h)", "log2 level")
    return figure


def _design_name(dataset: str) -> str:
    """Put a data set's design into words: "form_48_4" gives "48 h, every 4 h"."""
    _, span, step = dataset.split("_")
    return f"{span} h, {'unevenly' if step == 'U' else f'every {step} h'}"
