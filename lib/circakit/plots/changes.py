"""Figures of a `comparison`, with a panel for each condition against the reference."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from circakit.errors import wrong_type
from circakit.plots import style
from circakit.rhythms.compare.result import Comparison
from circakit.stats.arrays import Array

MOST_PANELS = 12
LARGEST_LOG2_RATIO = 3
MOST_LARGE_DOTS = 100
# The classes are drawn in this order, so the later ones lie on top.
CLASS_COLOURS = {
    "undetermined": "#cccccc",
    "same": style.SKY,
    "changed": style.RED,
    "lost": style.BLACK,
    "gained": style.GREEN,
}
DRAWN_CLASSES = tuple(CLASS_COLOURS)
RHYTHMIC_IN_BOTH = ("undetermined", "same", "changed")


class _ContrastPanel(NamedTuple):
    """A panel, and the results of one condition against the reference that go in it."""

    panel: Axes
    rows: pd.DataFrame
    reference: str
    condition: str
    rhythmic_in_both: Array  # (rows,)
    prefix: str  # Of this contrast's columns. It is empty if there are only two conditions.

    def in_both(self, column: str) -> tuple[pd.Series, pd.Series]:
        """Get an estimate, such as "amplitude", in the reference and in the condition."""
        return self.rows[f"{self.reference}.{column}"], self.rows[f"{self.condition}.{column}"]

    def label_axes(self, template: str) -> None:
        """Label x with the reference's name in the template's {}, and y with the condition's."""
        self.panel.set_xlabel(template.format(style.shorten(self.reference)), parse_math=False)
        self.panel.set_ylabel(template.format(style.shorten(self.condition)), parse_math=False)

    def scatter(self, x: ArrayLike, y: ArrayLike, classes: Sequence[str]) -> list[Any]:
        """Draw the features of these classes, and return a handle for each class's legend."""
        change = self.rows[f"{self.prefix}change"]
        diameter = 5 if change.isin(classes).sum() <= MOST_LARGE_DOTS else 2.5
        handles = []
        for name in classes:
            members = (change == name).to_numpy(bool, na_value=False)
            points = np.asarray(x)[members], np.asarray(y)[members]
            self.panel.scatter(*points, s=diameter**2, c=CLASS_COLOURS[name], linewidths=0)
            handles.append(Line2D([], [], color=CLASS_COLOURS[name], marker="o", linestyle=""))
        return handles


def change_map(analysis: Comparison) -> Figure:
    """Draw each feature's ratio of amplitudes against its shift of peak, coloured by class.

    The cross is the overall change, with its 90% intervals.
    """
    figure, contrasts = _contrast_panels(analysis)
    half_cycle = analysis.cycle / 2
    for contrast, overall in zip(contrasts, analysis.overall.itertuples(), strict=False):
        panel = contrast.panel
        before, after = contrast.in_both("amplitude")
        log_ratio = _clipped_log2((after + 1e-300) / (before + 1e-300))  # Either may be 0.
        shift = contrast.rows[f"{contrast.prefix}peak_shift_h"]
        handles = contrast.scatter(shift, log_ratio, DRAWN_CLASSES)
        panel.axhline(0, **style.REFERENCE_LINE)
        panel.axvline(0, **style.REFERENCE_LINE)
        handles.append(_draw_overall_change(panel, overall, analysis.cycle))
        panel.set(xlim=(-half_cycle, half_cycle), xticks=np.linspace(-half_cycle, half_cycle, 5))
        panel.set(xlabel="Shift of peak (h)", ylabel="Ratio of amplitudes")
        panel.set_yticks(range(-3, 4), ["≤ 1/8", "1/4", "1/2", "1", "2", "4", "≥ 8"])
    style.figure_legend(figure, handles, [*DRAWN_CLASSES, "overall (90%)"])
    return figure


def amplitude_against_amplitude(analysis: Comparison) -> Figure:
    """Draw each rhythmic feature's amplitude in each condition against that in the reference."""
    figure, contrasts = _contrast_panels(analysis)
    for contrast in contrasts:
        handles = contrast.scatter(*contrast.in_both("amplitude"), DRAWN_CLASSES)
        contrast.label_axes("Amplitude in {}")
    axes = [contrast.panel for contrast in contrasts]
    largest = max(max(panel.get_xlim()[1], panel.get_ylim()[1]) for panel in axes)
    for panel in axes:
        _make_square(panel, largest)
        panel.ticklabel_format(scilimits=(-3, 4))
    figure.set_layout_engine(style.FIXED_ASPECT_LAYOUT)
    style.figure_legend(figure, handles, DRAWN_CLASSES)
    return figure


def peak_against_peak(analysis: Comparison) -> Figure:
    """Draw each condition's peaks against the reference's, for features rhythmic in both."""
    figure, contrasts = _contrast_panels(analysis)
    hours = np.linspace(0, analysis.cycle, 5)
    for contrast in contrasts:
        peaks = [peak.where(contrast.rhythmic_in_both) for peak in contrast.in_both("peak_h")]
        handles = contrast.scatter(peaks[0], peaks[1], RHYTHMIC_IN_BOTH)
        contrast.label_axes("Peak in {} (h)")
        contrast.panel.set(xticks=hours, yticks=hours)
        _make_square(contrast.panel, analysis.cycle)
    figure.set_layout_engine(style.FIXED_ASPECT_LAYOUT)
    style.figure_legend(figure, handles, RHYTHMIC_IN_BOTH)
    return figure


def _contrast_panels(analysis: Comparison) -> tuple[Figure, list[_ContrastPanel]]:
    """Make a titled panel for each condition but the reference, in each level of `within`."""
    if not isinstance(analysis, Comparison):
        raise wrong_type("analysis", analysis, "the result of circakit.comparison(...)")
    reference, *others = analysis.compared
    cases = [(level, rows, condition) for level, rows in analysis.levels for condition in others]
    cases = cases[:MOST_PANELS]
    width = 5.4 if len(cases) == 1 else 4
    figure, axes = style.panels(len(cases), columns=3, size=(width, 3.6))
    contrasts = []
    rhythmic = analysis.rhythmic.reshape(len(analysis.levels), len(analysis.compared), -1)
    in_both = (rhythmic[:, :1] & rhythmic[:, 1:]).reshape(-1, rhythmic.shape[2])
    for panel, (level, rows, condition), both in zip(axes, cases, in_both, strict=False):
        title = f"{style.shorten(condition)} against {style.shorten(reference)}"
        style.set_title(panel, f"{title} in {style.shorten(level)}" if level else title)
        prefix = f"{condition}." if len(others) > 1 else ""
        contrasts.append(_ContrastPanel(panel, rows, reference, condition, both, prefix))
    return figure, contrasts


def _draw_overall_change(panel: Axes, overall: Any, cycle: float) -> Any:
    """Draw a row of `Comparison.overall` as a cross of its intervals, and return its handle."""
    ratio, low, high = _clipped_log2(
        [overall.amplitude_ratio, overall.amplitude_ratio_low, overall.amplitude_ratio_high]
    )
    shift = overall.peak_shift_h
    ends = np.array([overall.peak_shift_low_h, overall.peak_shift_high_h])
    panel.plot([shift, shift], [low, high], color=style.BLUE, linewidth=2)
    # Shifts go round the clock, so an interval that leaves by one side comes back by the other.
    for turn in (-cycle, cycle, 0):
        (line,) = panel.plot(ends + turn, [ratio, ratio], color=style.BLUE, linewidth=2)
    return line


def _make_square(panel: Axes, limit: float) -> None:
    """Run both axes from 0 to `limit`, and draw the line on which they are equal."""
    panel.plot([0, limit], [0, limit], **style.REFERENCE_LINE)
    panel.set(xlim=(0, limit), ylim=(0, limit), aspect="equal")


def _clipped_log2(ratios: ArrayLike) -> Array:
    return np.clip(np.log2(np.asarray(ratios)), -LARGEST_LOG2_RATIO, LARGEST_LOG2_RATIO)
