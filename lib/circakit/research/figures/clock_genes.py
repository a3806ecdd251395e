"""Clock genes' series, with the rhythms that `detect` found in them."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from circakit.plots import style
from circakit.stats.arrays import Array


def clock_genes(results: pd.DataFrame, known: pd.DataFrame, values: Array, times: Array) -> Figure:
    """Draw each known gene's series, then the p-values and the peaks of all the `results`.

    `known` has the results of the clock genes, indexed by their rows in `values` (rows, samples).
    """
    genes = known.groupby("symbol", sort=False)
    figure, axes = style.panels(len(genes) + 2, columns=3, size=(3.3, 2.5))
    *gene_panels, p_value_panel, peak_panel = axes
    for panel, (symbol, fits) in zip(gene_panels, genes, strict=True):
        for row, fit in fits.iterrows():
            panel.plot(times, values[row], ".-", label=f"peak at {fit.peak_h:.1f} h")
        for peak in np.arange(fits.known_peak_h.iloc[0], times[-1], 24):
            panel.axvline(peak, ymax=0.78, color=style.GREY, linestyle=":")
        panel.set(xlabel="CT (h)", ylabel="Intensity", xlim=(times[0] - 1, times[-1] + 1))
        panel.set_ylim(0, 1.35 * values[fits.index].max())  # With room for the legend.
        style.set_title(panel, f"{symbol} (known peak dotted)")
        style.panel_legend(panel, "upper right")

    p_value_panel.hist(results.p_value.dropna(), bins=40, range=(0, 1))
    p_value_panel.set(xlabel="p-value", ylabel="Rows")

    rhythmic = results[results.q_value < 0.05]
    peak_panel.hist(rhythmic.peak_h, bins=24, range=(0, 24))
    peak_panel.set(xlabel="Peak (CT, h)", ylabel="Rows", xticks=range(0, 25, 6))
    style.set_title(peak_panel, f"{len(rhythmic):,} rows with q < 0.05")
    return figure
