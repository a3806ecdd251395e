"""What the figures of ROC curves have in common."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from circakit.plots import style


def format_roc_axes(figure: Figure, axes: list[Axes]) -> None:
    """Give each panel the diagonal of chance and the same limits, and label the axes."""
    for panel in axes:
        panel.plot([0, 1], [0, 1], **style.REFERENCE_LINE)
        panel.set(xlim=(-0.02, 1), ylim=(0, 1.02))
        panel.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "", "0.5", "", "1"])
    style.label_all(figure, "False-positive rate", "True-positive rate")
