"""The results of `comparison`: a panel for each condition against the reference."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from circakit.errors import wrong_type
from circakit.plots import style
from circakit.rhythms.compare.result import Comparison
from circakit.stats.arrays import Array

MOST_PANELS, WIDEST_RATIO, FEW_POINTS = 12, 3, 100
COLOURS = {
    "undetermined": "#cccccc",
    "same": style.SKY,
    "changed": style.RED,
    "lost": style.BLACK,
    "gained": style.GREEN,
}
RHYTHMIC_IN_BOTH = ("same", "changed")


class _Pair(NamedTuple):
    panel: Axes
    rows: pd.DataFrame
    first: str
    second: str
    prefix: str  # Of the columns of its changes.

    def both(self, column: str) -> tuple[pd.Series, pd.Series]:
        return self.rows[f"{self.first}.{column}"], self.rows[f"{self.second}.{column}"]

    def label(self, words: str) -> None:
        self.panel.set_xlabel(words.format(style.short(self.first)), parse_math=False)
        self.panel.set_ylabel(words.format(style.short(self.second)), parse_math=False)

    def scatter(self, x: ArrayLike, y: ArrayLike, kinds: Iterable[str]) -> list[Any]:
        classes, marks = self.rows[f"{self.prefix}change"], []
        size = 5 if classes.isin(list(kinds)).sum() <= FEW_POINTS else 2.5
        for kind in kinds:
            own = (classes == kind).to_numpy(bool, na_value=False)
            points = np.asarray(x)[own], np.asarray(y)[own]
            marks.append(self.panel.scatter(*points, s=size**2, c=COLOURS[kind], linewidths=0))
        return marks


def change_map(analysis: Comparison) -> Figure:
    """Each feature's change of peak and amplitude, by class. The cross is the overall change."""
    figure, pairs = _pairs(analysis)
    half = analysis.cycle / 2
    for pair, whole in zip(pairs, analysis.overall.itertuples(), strict=False):
        panel, (before, after) = pair.panel, pair.both("amplitude")
        ratio = _doublings((after + 1e-300) / (before + 1e-300))
        marks = pair.scatter(pair.rows[f"{pair.prefix}peak_shift_h"], ratio, COLOURS)
        panel.axhline(0, color=style.GREY, linestyle=":", linewidth=0.8)
        panel.axvline(0, color=style.GREY, linestyle=":", linewidth=0.8)
        middle, *ends = _doublings(
            [whole.amplitude_ratio, whole.amplitude_ratio_low, whole.amplitude_ratio_high]
        )
        panel.plot([whole.peak_shift_h] * 2, ends, c=style.BLUE, lw=2)
        marks += panel.plot(
            [whole.peak_shift_low_h, whole.peak_shift_high_h], [middle] * 2, c=style.BLUE, lw=2
        )
        panel.set(xlim=(-half, half), xticks=np.linspace(-half, half, 5))
        panel.set(xlabel="Shift of peak (h)", ylabel="Ratio of amplitudes")
        panel.set_yticks(range(-3, 4), ["≤ 1/8", "1/4", "1/2", "1", "2", "4", "≥ 8"])
    style.key(figure, marks, [*COLOURS, "overall (90%)"])
    return figure


def amplitude_against_amplitude(analysis: Comparison) -> Figure:
    """Each rhythmic feature's amplitude in the reference and in each other condition, by class."""
    figure, pairs = _pairs(analysis)
    for pair in pairs:
        marks = pair.scatter(*pair.both("amplitude"), COLOURS)
        pair.label("Amplitude in {}")
    top = max(max(pair.panel.get_xlim()[1], pair.panel.get_ylim()[1]) for pair in pairs)
    for pair in pairs:
        _square(pair.panel, top)
        pair.panel.ticklabel_format(scilimits=(-3, 4), useMathText=True)
    style.key(figure, marks, list(COLOURS))
    return figure


def peak_against_peak(analysis: Comparison) -> Figure:
    """The peaks, in the reference and in each other condition, of features rhythmic in both."""
    figure, pairs = _pairs(analysis)
    hours = np.linspace(0, analysis.cycle, 5)
    for pair in pairs:
        marks = pair.scatter(*pair.both("peak_h"), RHYTHMIC_IN_BOTH)
        pair.label("Peak in {} (h)")
        pair.panel.set(xticks=hours, yticks=hours)
        _square(pair.panel, analysis.cycle)
    style.key(figure, marks, RHYTHMIC_IN_BOTH)
    return figure


def _pairs(analysis: Comparison) -> tuple[Figure, list[_Pair]]:
    if not isinstance(analysis, Comparison):
        raise wrong_type("analysis", analysis, "the result of circakit.comparison(...)")
    first, *others = analysis.compared
    cases = [(level, own, name) for level, own in analysis.levels for name in others][:MOST_PANELS]
    figure, axes = style.panels(len(cases), 3, size=(5.4 if len(cases) == 1 else 4, 3.6))
    pairs = []
    for panel, (level, own, name) in zip(axes, cases, strict=True):
        where = f" in {style.short(level)}" if level else ""
        style.title(panel, f"{style.short(name)} against {style.short(first)}{where}")
        pairs.append(_Pair(panel, own, first, name, f"{name}." * (len(others) > 1)))
    return figure, pairs


def _square(panel: Axes, top: float) -> None:
    panel.plot([0, top], [0, top], color=style.GREY, linestyle=":", linewidth=0.8)
    panel.set(xlim=(0, top), ylim=(0, top), aspect="equal")


def _doublings(ratios: ArrayLike) -> Array:
    return np.clip(np.log2(np.asarray(ratios)), -WIDEST_RATIO, WIDEST_RATIO)
