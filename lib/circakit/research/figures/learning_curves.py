"""The figure of how BIO_CYCLE's classifier learns."""

import pandas as pd
from matplotlib.figure import Figure

from circakit.plots import style


def learning_curves(curves: pd.DataFrame) -> Figure:
    """Draw the validation loss by step for each learning rate, with one standard error."""
    figure, (panel,) = style.panels(1, columns=1, size=(5, 3))
    for rate, curve in curves.groupby("rate", sort=False):
        panel.plot(curve.step, curve.loss, label=f"first learning rate {rate:g}")
        panel.fill_between(
            curve.step, curve.loss - curve.loss_se, curve.loss + curve.loss_se, alpha=0.2
        )
    panel.set(xlabel="Step", ylabel="Cross-entropy on validation signals")
    style.panel_legend(panel)
    return figure
