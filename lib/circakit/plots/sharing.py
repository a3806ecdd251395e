"""The figure of the rhythms that several conditions share."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from circakit.errors import InputError
from circakit.plots import style
from circakit.plots.arguments import check_analysis
from circakit.rhythms import sharing
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.result import RhythmResult

MOST_LEVELS = 6
MOST_LEVEL_LABELS = 8  # With more bars, their counts are written upright.


def shared_rhythms(analysis: RhythmResult) -> Figure:
    """Draw how many features are rhythmic in how many conditions, and how far apart they peak."""
    check_analysis(analysis)
    if len(analysis.conditions) < 2:
        raise InputError("there is one condition, so no rhythm can be shared.")
    levels = [name for name, _ in analysis.levels] if isinstance(analysis, Comparison) else [""]
    by_level = np.arange(len(analysis.conditions)).reshape(len(levels), -1)[:MOST_LEVELS]
    figure, axes = style.panels(2 * len(by_level), columns=2, size=(4.2, 3.2))
    for level, conditions, counts, gaps in zip(
        levels, by_level, axes[::2], axes[1::2], strict=False
    ):
        rhythmic, peaks = analysis.rhythmic[conditions], analysis.peaks[conditions]
        shared = sharing.shared_rhythms(rhythmic, peaks, analysis.cycle)
        _draw_counts(counts, shared, len(conditions))
        _draw_gaps(gaps, shared, analysis.cycle)
        for panel in (counts, gaps):
            panel.set(xlabel="Conditions with the rhythm", xlim=(0.4, len(conditions) + 0.6))
            panel.xaxis.set_major_locator(MaxNLocator(min(len(conditions) + 1, 13), integer=True))
            style.set_title(panel, style.shorten(level))
    return figure


def _draw_counts(panel: Axes, shared: pd.DataFrame, n_conditions: int) -> None:
    counts = np.bincount(shared.rhythmic_in, minlength=n_conditions + 1)[1:]
    bars = panel.bar(np.arange(n_conditions) + 1, counts, color=style.BLUE)
    rotation = 90 if n_conditions > MOST_LEVEL_LABELS else 0
    panel.bar_label(bars, [f"{count:,}" for count in counts], size=8, padding=2, rotation=rotation)
    panel.set(ylabel="Features", ylim=(0, 1.2 * max(counts.max(), 1)))
    panel.yaxis.set_major_locator(MaxNLocator(5, integer=True))


def _draw_gaps(panel: Axes, shared: pd.DataFrame, cycle: float) -> None:
    gaps = shared.dropna().groupby("rhythmic_in").peak_gap_h
    low, median, high = (gaps.quantile(share) for share in (0.25, 0.5, 0.75))
    panel.vlines(median.index, low, high, color=style.SKY, linewidth=4)
    panel.plot(median.index, median, "o", color=style.BLUE, clip_on=False)
    panel.axhline(cycle / 4, **style.REFERENCE_LINE)
    panel.text(
        1,
        cycle / 4,
        "at random",
        size=8,
        ha="right",
        va="bottom",
        transform=panel.get_yaxis_transform(),
    )
    panel.set(
        ylabel="Gap between peaks (h)", ylim=(0, 1.1 * high.to_numpy().max(initial=cycle / 4))
    )
