"""Simulated cells."""

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import norm

from circakit.networks.rises import differenced_rises, rise_windows
from circakit.networks.simulation import Simulation
from circakit.plots import style
from circakit.stats.arrays import Array

SHOWN_H = 72
SPECIES_NAMES = ("mRNA", "cytoplasmic protein", "nuclear protein")


def cell_traces(name: str, recording: Simulation) -> Figure:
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


def diagnostics(coupled: Simulation, uncoupled: Simulation) -> Figure:
    """Why AFGC differences the rises, on three cells sampled each minute (Figures 1, 3 to 5, 8)."""
    figure, axes = style.panels(9, 3, size=(3.7, 2.5))
    traces, times = coupled.mrna[0], coupled.times
    for panel, recording, name in zip(
        axes, (coupled, uncoupled), ("Coupled", "Uncoupled"), strict=False
    ):
        panel.plot(times[-SHOWN_H * 60 :], recording.mrna[0, -SHOWN_H * 60 :], linewidth=0.6)
        panel.set(xlabel="Time (h)", ylabel="mRNA", title=f"{name} cells")
    rise, changes = rise_windows(traces, 1)[3], differenced_rises(traces, 1)
    axes[2].plot(times[rise], traces[rise, 0], linewidth=0.8)
    axes[2].set(xlabel="Time (h)", ylabel="mRNA", title="One rise")
    axes[3].plot(times[rise][1:], np.diff(traces[rise, 0]), linewidth=0.6)
    axes[3].set(xlabel="Time (h)", ylabel="Change in a minute", title="The rise, differenced")
    lags = np.arange(31)
    for panel, x, name in (
        (axes[4], traces[:, 0], "Whole trace"),
        (axes[5], changes[:, 0], "Differenced rises"),
    ):
        panel.bar(lags, _correlations(x, x, lags))
        panel.set(xlabel="Lag (min)", ylabel="Autocorrelation", title=name, ylim=(-0.1, 1.05))
    steps = np.linspace(-4, 5, 200)
    axes[6].hist(changes[:, 0], bins=11, range=(-4.5, 6.5), density=True, label="simulated")
    axes[6].plot(steps, norm.pdf(steps, changes[:, 0].mean(), changes[:, 0].std()), label="normal")
    axes[6].set(xlabel="Change in a minute", ylabel="Density", title="Differenced rises")
    style.legend(axes[6])
    lags = np.arange(-10, 11)
    for panel, target in zip(axes[7:], (1, 2), strict=True):
        panel.bar(lags, _correlations(changes[:, 0], changes[:, target], lags))
        panel.axhspan(
            -1.96 / np.sqrt(len(changes)),
            1.96 / np.sqrt(len(changes)),
            color=style.GREY,
            alpha=0.25,
        )
        panel.set(
            xlabel=f"Minutes by which cell {target} follows",
            ylabel="Cross-correlation",
            title=f"Cells 0 and {target}",
        )
    for panel in axes:
        panel.title.set_fontsize(10)
    for panel in axes[6:]:
        panel.set_ylim(top=1.12 * panel.dataLim.ymax)
    return figure


def _correlations(x: Array, y: Array, lags: Array) -> list[float]:
    return [np.corrcoef(x, np.roll(y, -lag))[0, 1] for lag in lags]
