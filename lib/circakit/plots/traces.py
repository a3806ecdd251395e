"""Simulated cells."""

from matplotlib.figure import Figure

from circakit.networks.recording import Recording
from circakit.plots import style

SHOWN_H = 72
SPECIES_NAMES = ("mRNA", "cytoplasmic protein", "nuclear protein")


def cell_traces(name: str, recording: Recording) -> Figure:
    figure, (one, every) = style.panels(2, 1, size=(8, 2.3))
    shown = recording.times <= SHOWN_H
    times, counts = recording.times[shown], recording.counts[0, shown]
    one.plot(times, counts[:, 0], linewidth=0.7, label=SPECIES_NAMES)
    one.set_ylim(0, 1.4 * counts[:, 0].max())
    one.legend(frameon=False, fontsize=8, ncols=3, loc="upper center")
    style.title(one, f"The first cell of {name}")
    every.plot(times, counts[:, :, 0], linewidth=0.5)
    style.title(every, f"The mRNA of all {counts.shape[1]} cells")
    style.label_all(figure, "Time (h)", "Molecules")
    return figure
