"""Figures of a study's rhythms, from the result of `detection` or `comparison`."""

from collections.abc import Sequence
from math import tau

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from circakit.plots import style
from circakit.plots.arguments import check_analysis, rows_by_name
from circakit.rhythms.bands import confidence_band
from circakit.rhythms.qc.sample_times import FITS_ANOTHER_TIME, FITS_NO_TIME
from circakit.rhythms.result import Curves, RhythmResult
from circakit.stats.circular import circular_difference

MOST_ROWS_PER_SYMBOL = 6
MOST_DRAWN_SAMPLES = 150


def p_value_histogram(analysis: RhythmResult) -> Figure:
    """Draw a histogram of the p-values, in which features without an effect make a flat floor."""
    check_analysis(analysis)
    figure, (panel,) = style.panels(1, columns=1, size=(5.2, 3.4))
    results = analysis.results
    groups = results.groupby("condition", sort=False) if "condition" in results else [("", results)]
    handles = []
    for index, (_, rows) in enumerate(groups):
        counts, edges = np.histogram(rows.p_value.dropna(), bins=40, range=(0, 1))
        colour = style.colour(index)
        handles.append(
            panel.stairs(counts, edges, color=colour, fill=len(groups) == 1, linewidth=1.5)
        )
    panel.set(xlabel="p-value", ylabel="Features", xlim=(-0.01, 1))
    if len(groups) > 1:
        _add_condition_legend(figure, handles, analysis)
    return figure


def peak_dial(analysis: RhythmResult, *, night: style.Night = False) -> Figure:
    """Draw how many rhythmic features peak at each hour, around a clock face.

    `night` shades 12 to 24 h, or the hours given, as in (14, 24).
    """
    check_analysis(analysis)
    figure, panel = style.clock_face(analysis.cycle, size=(5.2, 3.8), night=night)
    edges = np.linspace(0, tau, 25)
    handles = []
    for index, (peaks, rhythmic) in enumerate(zip(analysis.peaks, analysis.rhythmic, strict=True)):
        counts, _ = np.histogram(peaks[rhythmic] * tau / analysis.cycle, edges)
        colour = style.colour(index)
        # One outline goes round all the bars, with points enough for each bar's top to be an arc.
        angles = np.linspace(edges[:-1], edges[1:], 5, axis=1).ravel()
        handles += panel.fill(angles, counts.repeat(5), edgecolor=colour, facecolor=(colour, 0.35))
    panel.yaxis.set_major_locator(MaxNLocator(3, integer=True, prune="lower"))
    panel.tick_params(axis="y", labelsize=8)
    panel.set_ylim(0, max(1, 1.05 * panel.dataLim.y1))
    _add_condition_legend(figure, handles, analysis)
    return figure


def fitted_curve(analysis: RhythmResult, *features: object, night: style.Night = False) -> Figure:
    """Draw the samples, the fitted cosine and its 90% band, for these identifiers or symbols.

    `night` shades 12 to 24 h, or the hours given, as in (14, 24).
    """
    check_analysis(analysis)
    study = analysis.study
    matches = rows_by_name(study, features, need_all=True)
    rows = [row for found in matches.values() for row in found[:MOST_ROWS_PER_SYMBOL]]
    width = 3.6 if len(rows) > 1 else 5.2
    figure, axes = style.panels(len(rows), columns=3, size=(width, 2.8))
    handles = [
        _draw_condition(axes, rows, analysis, index) for index in range(len(analysis.conditions))
    ]
    for panel, row in zip(axes, rows, strict=True):
        style.time_axis(panel, study.times.min(), study.times.max(), night)
        panel.set_ylabel(level_label(analysis))
        panel.ticklabel_format(axis="y", useOffset=False, scilimits=(-3, 5), useMathText=True)
        style.set_title(panel, style.shorten(study.titles[row]))
    _add_condition_legend(figure, handles, analysis)
    return figure


def _draw_condition(
    axes: list[Axes], rows: list[int], analysis: RhythmResult, condition_index: int
) -> Line2D:
    """Draw one condition in each row's panel, and return a handle for the legend."""
    condition = analysis.conditions[condition_index]
    condition = condition._replace(values=condition.values[rows])
    curves = Curves(*(column[rows] for column in analysis.curves[condition_index]))
    grid, band_shape, errors = confidence_band(condition, curves, analysis.cycle)
    colour = style.colour(condition_index)
    for row, panel in enumerate(axes):
        curve = curves.at(row, grid)
        margin = errors[row] * band_shape
        panel.fill_between(grid, curve - margin, curve + margin, color=colour, alpha=0.15, lw=0)
        panel.plot(grid, curve, color=colour)
        (points,) = panel.plot(condition.times, condition.values[row], "o", color=colour, ms=3.5)
    return points


def level_label(analysis: RhythmResult) -> str:
    """Name the scale on which the values were analysed, for an axis."""
    return {"as-is": "Level", "ct": "Minus Ct"}.get(analysis.scaled.scale, "log2 level")


def sample_fit(analysis: RhythmResult) -> Figure:
    """Draw how far each sample's best-fitting time lies from its label.

    Suspects are crosses, and samples that could not be checked are grey rings. Of more than 150
    samples, those furthest off are drawn.
    """
    check_analysis(analysis)
    best, stated = analysis.checks[["best_time_h", "time_h"]].to_numpy(float).T
    checks = analysis.checks.assign(gap=circular_difference(best, stated, analysis.cycle))
    furthest = checks.gap.abs().fillna(-1).nlargest(MOST_DRAWN_SAMPLES).index
    checks = checks.loc[furthest.sort_values()]
    drawn = set(checks.condition)
    conditions = [condition.name for condition in analysis.conditions if condition.name in drawn]
    height = 0.9 + 0.125 * checks.condition.value_counts().max()
    figure, axes = style.panels(len(conditions), columns=4, size=(3.6, height))
    limit = 0.56 * analysis.cycle  # A gap is at most half a cycle.
    for panel, condition in zip(axes, conditions, strict=True):
        samples = checks[checks.condition == condition]
        y = np.arange(len(samples))
        suspect = samples.status.isin([FITS_NO_TIME, FITS_ANOTHER_TIME]).to_numpy()
        ok = (samples.status == "ok").to_numpy()
        unchecked = ~ok & ~suspect
        panel.plot(samples.gap[ok], y[ok], "o", color=style.BLUE, markersize=3.5)
        panel.plot(samples.gap[unchecked], y[unchecked], "o", color=style.GREY, ms=3.5, mfc="none")
        panel.plot(samples.gap[suspect], y[suspect], "x", color=style.RED, markersize=7, mew=2)
        panel.axvline(0, **style.REFERENCE_LINE)
        style.name_rows(panel, y, style.distinct_labels(samples["sample"]))
        panel.set(xlabel="Best time less label (h)", xlim=(-limit, limit), ylim=(len(samples), -1))
        panel.set_xticks(np.linspace(-0.5, 0.5, 5) * analysis.cycle)
        panel.hlines(y, -limit, limit, color=style.PALE_GREY, linewidth=0.8, zorder=0)
        style.set_title(panel, style.shorten(condition))
    return figure


def _add_condition_legend(
    figure: Figure, handles: Sequence[object], analysis: RhythmResult
) -> None:
    if len(analysis.conditions) > 1:
        names = style.distinct_labels(condition.name for condition in analysis.conditions)
        style.figure_legend(figure, handles, names)
