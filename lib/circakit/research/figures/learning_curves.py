"""Learning curves."""

import pandas as pd
from matplotlib.figure import Figure

from circakit.plots import style


def learning_curves(curves: pd.DataFrame) -> Figure:
    figure, (panel,) = style.panels(1, 1, size=(5, 3))
    for rate, own in curves.groupby("rate", sort=False):
        panel.plot(own.step, own.loss, label=f"first learning rate {rate:g}")
        panel.fill_between(own.step, own.loss - own.loss_se, own.loss + own.loss_se, alpha=0.2)
    panel.set(xlabel="Step", ylabel="Cross-entropy on validation signals")
    style.legend(panel)
    return figure
