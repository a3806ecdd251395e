"""Detectors side by side."""

import pandas as pd
from matplotlib.figure import Figure

from circakit.plots import style

METHODS = {
    "dnn_f": ("DNN$_F$", style.BLUE),
    "dnn_g": ("DNN$_G$", style.SKY),
    "arser": ("ARSER", style.ORANGE),
    "ls": ("Lomb-Scargle", style.GREEN),
    "jtk": ("JTK_CYCLE", style.RED),
    "meta2d": ("meta2d", style.PURPLE),
    "cosinor": ("cosinor", style.GREY),
}


def roc_panels(curves: pd.DataFrame) -> Figure:
    figure, axes = style.panels(curves.dataset.nunique(), 3, share=True)
    for panel, (dataset, own) in zip(axes, curves.groupby("dataset", sort=False), strict=True):
        for method, (name, colour) in METHODS.items():
            curve = own[own.method == method]
            panel.plot(curve.fpr, curve.tpr, color=colour, label=name, linewidth=1.2)
        style.title(panel, dataset)
    style.roc_frame(figure, axes)
    style.legend(axes[0], "lower right")
    return figure
