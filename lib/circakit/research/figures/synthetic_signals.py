"""Examples of the simulated series (the BIO_CYCLE paper's Figures 2 and 3)."""

import numpy as np
from matplotlib.figure import Figure

from circakit.plots import style
from circakit.rhythms.biocycle.signals import Signals
from circakit.stats.replicates import replicate_means


def signal_examples(signals: Signals, per_kind: int, columns: int) -> Figure:
    """Draw the first few series of every kind, among the least noisy, periodic kinds first."""
    # Written as a negation, so that series with no signal-to-noise ratio (NaN) all count.
    least_noisy = ~(signals.snr < np.max(signals.snr))
    rows: list[int] = []
    for _, kind in sorted(set(zip(~signals.periodic, signals.kind, strict=True))):
        rows += np.flatnonzero(least_noisy & (signals.kind == kind))[:per_kind].tolist()
    figure, axes = style.panels(len(rows), columns, size=(2.4, 1.8))
    means, times = replicate_means(signals.values[rows], signals.times)
    for panel, row, mean in zip(axes, rows, means, strict=True):
        colour = style.GREEN if signals.periodic[row] else style.RED
        panel.plot(signals.times, signals.values[row], ".", color=colour, alpha=0.35, markersize=3)
        panel.plot(times, mean, color=colour)
        panel.set_xticks(np.arange(0, times[-1] + 1, 12))
        style.set_title(panel, signals.kind[row].replace("_", " "))
    style.label_all(figure, "Time (h)", "Level")
    return figure
