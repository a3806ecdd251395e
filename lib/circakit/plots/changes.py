"""The results of `comparison` and `planning`."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from circakit.errors import wrong_type
from circakit.plots import style
from circakit.plots.given import table_of
from circakit.rhythms.differences.result import Comparison
from circakit.rhythms.power import ENOUGH_POWER
from circakit.stats.arrays import Array

MOST_PANELS, WIDEST_RATIO = 12, 3
COLOURS = {
    "undetermined": "#cccccc",
    "same": style.SKY,
    "changed": style.RED,
    "lost": style.BLACK,
    "gained": style.GREEN,
}


def change_map(analysis: Comparison) -> Figure:
    """Each feature's change of peak and amplitude, by class. The cross is the overall change."""
    if not isinstance(analysis, Comparison):
        raise wrong_type("analysis", analysis, "the result of circakit.comparison(...)")
    first, *others = analysis.compared
    pairs = [(level, own, name) for level, own in analysis.levels for name in others][:MOST_PANELS]
    figure, axes = style.panels(
        len(pairs), 3, size=(5.6 if len(pairs) == 1 else 4, 3.4), share=True
    )
    half = analysis.cycle / 2
    for panel, (level, own, name), whole in zip(
        axes, pairs, analysis.overall.itertuples(), strict=False
    ):
        prefix = f"{name}." * (len(others) > 1)
        ratio = _doublings(
            (own[f"{name}.amplitude"] + 1e-300) / (own[f"{first}.amplitude"] + 1e-300)
        )
        marks = []
        for kind, colour in COLOURS.items():
            rows = own[f"{prefix}change"] == kind
            shift = own[f"{prefix}peak_shift_h"][rows]
            marks += panel.plot(shift, ratio[rows], "o", c=colour, ms=2.5, mew=0, rasterized=True)
        panel.axhline(0, color=style.GREY, linestyle=":", linewidth=0.8)
        panel.axvline(0, color=style.GREY, linestyle=":", linewidth=0.8)
        middle, *ends = _doublings(
            [whole.amplitude_ratio, whole.amplitude_ratio_low, whole.amplitude_ratio_high]
        )
        panel.plot([whole.peak_shift_h] * 2, ends, c=style.BLUE, lw=2)
        marks += panel.plot(
            [whole.peak_shift_low_h, whole.peak_shift_high_h], [middle] * 2, c=style.BLUE, lw=2
        )
        panel.set(
            xlim=(-half, half), xticks=np.linspace(-half, half, 9), xlabel="Shift of peak (h)"
        )
        panel.set_yticks(range(-3, 4), ["≤ 1/8", "1/4", "1/2", "1", "2", "4", "≥ 8"])
        where = f" in {style.short(level)}" if level else ""
        style.title(panel, f"{style.short(name)} against {style.short(first)}{where}")
    for panel in axes[::3]:
        panel.set_ylabel("Ratio of amplitudes")
    style.key(figure, marks, [*COLOURS, "overall (90%)"])
    return figure


def power_curve(plan: object) -> Figure:
    """The power, and the error of a peak, for each number of replicates."""
    needed = {"replicates", "samples", "power", "power_se", "peak_error_h"}
    table = table_of(plan, "plan", needed, "circakit.plan(...) or circakit.planning(...)")
    figure, (power, error) = style.panels(2, 2, size=(3.6, 2.8))
    power.errorbar(table.replicates, table.power, table.power_se, marker="o", clip_on=False)
    power.axhline(ENOUGH_POWER, color=style.GREY, linestyle=":", linewidth=0.8)
    power.set(ylabel="Power", ylim=(0, 1))
    power.yaxis.set_major_formatter(PercentFormatter(1))
    error.plot(table.replicates, table.peak_error_h, "o-")
    error.set(ylabel="Median error of a peak (h)", ylim=(0, None))
    for panel in (power, error):
        panel.set_xticks(
            table.replicates, list(map("{}\n({})".format, table.replicates, table.samples))
        )
        panel.set_xlabel("Replicates (samples)")
    return figure


def _doublings(ratios: ArrayLike) -> Array:
    return np.clip(np.log2(np.asarray(ratios)), -WIDEST_RATIO, WIDEST_RATIO)
