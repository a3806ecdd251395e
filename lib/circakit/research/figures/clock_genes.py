"""Clock genes' series, with the rhythms that `detect` found in them."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from circakit.plots import style
from circakit.stats.arrays import Array


def clock_genes(results: pd.DataFrame, known: pd.DataFrame, values: Array, times: Array) -> Figure:
    """The known genes' series, then the p-values and the peaks of the whole table."""
    figure, axes = style.panels(known.symbol.nunique() + 2, 3, size=(3.3, 2.5))
    for panel, (symbol, rows) in zip(axes, known.groupby("symbol", sort=False), strict=False):
        for row, fit in rows.iterrows():
            panel.plot(times, values[row], ".-", label=f"peak at {fit.peak_h:.1f} h")
        for peak in np.arange(rows.known_peak_h.iloc[0], times[-1], 24):
            panel.axvline(peak, ymax=0.78, color=style.GREY, linestyle=":")
        panel.set(xlabel="CT (h)", ylabel="Intensity", xlim=(times[0] - 1, times[-1] + 1))
        panel.set_ylim(0, 1.35 * values[rows.index].max())
        style.title(panel, f"{symbol} (known peak dotted)")
        style.legend(panel, "upper right")
    axes[-2].hist(results.p_value.dropna(), bins=40, range=(0, 1))
    axes[-2].set(xlabel="p-value", ylabel="Rows")
    rhythmic = results[results.q_value < 0.05]
    axes[-1].hist(rhythmic.peak_h, bins=24, range=(0, 24))
    axes[-1].set(xlabel="Peak (CT, h)", ylabel="Rows", xticks=range(0, 25, 6))
    style.title(axes[-1], f"{len(rhythmic):,} rows with q < 0.05")
    return figure
