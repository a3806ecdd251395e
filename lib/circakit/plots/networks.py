"""Inferred networks against true ones."""

import pandas as pd
from matplotlib.figure import Figure

from circakit.plots import style


def roc_panels(curves: pd.DataFrame, aucs: pd.DataFrame) -> Figure:
    cases = curves.groupby(["network", "hours_observed"], sort=False)
    areas = aucs.set_index(["network", "hours_observed", "method"]).sort_index().auc
    figure, axes = style.panels(len(cases), 3, share=True)
    for panel, ((network, hours), own) in zip(axes, cases, strict=True):
        for method, curve in own.groupby("method", sort=False):
            area = areas[network, hours, method]
            panel.plot(curve.fpr, curve.tpr, label=f"{method.upper()}: AUC {area:.3f}")
        style.title(panel, f"{network}, {hours:g} h of rises")
        style.legend(panel, "lower right")
    style.roc_frame(figure, axes)
    return figure
