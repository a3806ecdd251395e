"""Examples of the synthetic signals."""

import numpy as np
from matplotlib.figure import Figure

from circakit.plots import style
from circakit.research.signals.signals import Signals
from circakit.stats.replicates import replicate_means


def signal_examples(signals: Signals, each: int, columns: int) -> Figure:
    """The first `each` signals of every kind, among the least noisy."""
    clear = ~(signals.snr < np.max(signals.snr))
    kinds = sorted(set(zip(~signals.periodic, signals.kind, strict=True)))
    rows = [
        row for _, kind in kinds for row in np.flatnonzero(clear & (signals.kind == kind))[:each]
    ]
    figure, axes = style.panels(len(rows), columns, size=(2.4, 1.8))
    means, times = replicate_means(signals.values[rows], signals.times)
    for panel, row, mean in zip(axes, rows, means, strict=True):
        colour = style.GREEN if signals.periodic[row] else style.RED
        panel.plot(signals.times, signals.values[row], ".", color=colour, alpha=0.35, markersize=3)
        panel.plot(times, mean, color=colour)
        panel.set_xticks(np.arange(0, times[-1] + 1, 12))
        style.title(panel, signals.kind[row].replace("_", " "))
    style.label_all(figure, "Time (h)", "Level")
    return figure
