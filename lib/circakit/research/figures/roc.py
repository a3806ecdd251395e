"""The frame of a figure of ROC curves."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from circakit.plots import style


def roc_frame(figure: Figure, axes: list[Axes]) -> None:
    for panel in axes:
        panel.plot([0, 1], [0, 1], color=style.GREY, linestyle=":", linewidth=0.8)
        panel.set(xlim=(-0.02, 1), ylim=(0, 1.02))
        panel.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "", "0.5", "", "1"])
    style.label_all(figure, "False-positive rate", "True-positive rate")
