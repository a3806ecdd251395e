"""Figures of simulated cells' traces."""

from itertools import chain

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import norm

from circakit.networks.rises import differenced_rises, rise_windows
from circakit.networks.simulation import Simulation
from circakit.plots import style
from circakit.stats.arrays import Array

SHOWN_H = 72
SPECIES_NAMES = ("mRNA", "cytoplasmic protein", "nuclear protein")


def cell_traces(name: str, simulation: Simulation) -> Figure:
    """Draw the first three days of a network: one cell's molecules, and every cell's mRNA."""
    figure, (one_cell, all_cells) = style.panels(2, columns=1, size=(8, 2.3))
    shown = simulation.times <= SHOWN_H
    times = simulation.times[shown]
    counts = simulation.counts[0, shown]  # (frames, cells, species)
    one_cell.plot(times, counts[:, 0], linewidth=0.7, label=SPECIES_NAMES)
    one_cell.set_ylim(0, 1.4 * counts[:, 0].max())
    one_cell.legend(frameon=False, fontsize=8, ncols=3, loc="upper center")
    style.set_title(one_cell, f"The first cell of {name}")
    all_cells.plot(times, counts[:, :, 0], linewidth=0.5)
    style.set_title(all_cells, f"The mRNA of all {counts.shape[1]} cells")
    style.label_all(figure, "Time (h)", "Molecules")
    return figure


def afgc_diagnostics(coupled: Simulation, uncoupled: Simulation) -> dict[int, Figure]:
    """Show why AFGC differences the rises, in figures under the numbers that its paper gives them.

    Both simulations are of three cells, with a frame each minute.
    """
    traces = coupled.mrna[0]
    rise = rise_windows(traces, 1)[3]
    changes = differenced_rises(traces, 1)
    figures, axes = {}, {}
    for number, count in {1: 2, 3: 2, 4: 2, 5: 1, 8: 2}.items():
        figures[number], axes[number] = style.panels(count, columns=2, size=(3.7, 2.3))

    _draw_last_days(axes[1][0], coupled, "Coupled cells")
    _draw_last_days(axes[1][1], uncoupled, "Uncoupled cells")
    level, change = axes[3]
    level.plot(coupled.times[rise], traces[rise, 0], linewidth=0.8)
    level.set(xlabel="Time (h)", ylabel="mRNA", title="One rise")
    change.plot(coupled.times[rise][1:], np.diff(traces[rise, 0]), linewidth=0.6)
    change.set(xlabel="Time (h)", ylabel="Change in a minute", title="The rise, differenced")
    _draw_autocorrelation(axes[4][0], traces[:, 0], "Whole trace")
    _draw_autocorrelation(axes[4][1], changes[:, 0], "Differenced rises")
    _draw_distribution(axes[5][0], changes[:, 0])
    for target, panel in enumerate(axes[8], start=1):
        _draw_cross_correlation(panel, changes, target)

    for panel in chain(*axes.values()):
        panel.title.set_fontsize(10)
    for panel in [*axes[5], *axes[8]]:
        panel.set_ylim(top=1.12 * panel.dataLim.ymax)
    return figures


def _draw_last_days(panel: Axes, simulation: Simulation, title: str) -> None:
    frames = SHOWN_H * 60
    panel.plot(simulation.times[-frames:], simulation.mrna[0, -frames:], linewidth=0.6)
    panel.set(xlabel="Time (h)", ylabel="mRNA", title=title)


def _draw_autocorrelation(panel: Axes, series: Array, title: str) -> None:
    lags = np.arange(31)
    panel.bar(lags, _lagged_correlations(series, series, lags))
    panel.set(xlabel="Lag (min)", ylabel="Autocorrelation", title=title, ylim=(-0.1, 1.05))


def _draw_distribution(panel: Axes, changes: Array) -> None:
    """Draw a histogram of one cell's changes, under the normal density that fits them."""
    grid = np.linspace(-4, 5, 200)
    panel.hist(changes, bins=11, range=(-4.5, 6.5), density=True, label="simulated")
    panel.plot(grid, norm.pdf(grid, changes.mean(), changes.std()), label="normal")
    panel.set(xlabel="Change in a minute", ylabel="Density", title="Differenced rises")
    style.panel_legend(panel)


def _draw_cross_correlation(panel: Axes, changes: Array, target: int) -> None:
    """Draw cell 0's correlation with a target cell, over the 95% band of independent noise."""
    lags = np.arange(-10, 11)
    panel.bar(lags, _lagged_correlations(changes[:, 0], changes[:, target], lags))
    margin = 1.96 / np.sqrt(len(changes))
    panel.axhspan(-margin, margin, color=style.GREY, alpha=0.25)
    panel.set(
        xlabel=f"Minutes by which cell {target} follows",
        ylabel="Cross-correlation",
        title=f"Cells 0 and {target}",
    )


def _lagged_correlations(x: Array, y: Array, lags: Array) -> list[float]:
    """Correlate x now with y so many frames later, wrapping round at the ends."""
    return [np.corrcoef(x, np.roll(y, -lag))[0, 1] for lag in lags]
