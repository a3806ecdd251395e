"""Figures of a study's rhythms, from the result of `detection` or `comparison`."""

from collections.abc import Sequence
from math import tau

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from circakit.errors import InputError, format_names
from circakit.plots import style
from circakit.plots.arguments import check_analysis
from circakit.rhythms.bands import confidence_band
from circakit.rhythms.conditions import Condition
from circakit.rhythms.qc.sample_times import FITS_ANOTHER_TIME, FITS_NO_TIME
from circakit.rhythms.result import Curves, RhythmResult
from circakit.stats.arrays import Array
from circakit.stats.replicates import replicate_means

MOST_PANELS = 12
MOST_ROWS_PER_SYMBOL = 6
MOST_NAMED_ROWS = 60
MOST_DRAWN_SAMPLES = 150
HEAT_MAP_COLUMNS = 4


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
    figure, panel = style.clock_face(analysis.cycle, size=(5.2, 3.8))
    edges = np.linspace(0, tau, 25)
    handles = []
    for index, (peaks, rhythmic) in enumerate(zip(analysis.peaks, analysis.rhythmic, strict=True)):
        counts, _ = np.histogram(peaks[rhythmic] * tau / analysis.cycle, edges)
        colour = style.colour(index)
        bars = panel.bar(
            edges[:-1], counts, tau / 24, align="edge", edgecolor=colour, facecolor=(colour, 0.35)
        )
        handles.append(bars)
    panel.yaxis.set_major_locator(MaxNLocator(3, integer=True, prune="lower"))
    panel.tick_params(axis="y", labelsize=8)
    radius = max(1, panel.get_ylim()[1])
    panel.set_ylim(0, radius)
    if hours := style.night_hours(night):
        dusk, length = np.array(hours) * tau / analysis.cycle
        panel.bar(dusk, radius, length, align="edge", color=style.PALE_GREY, zorder=0)
    _add_condition_legend(figure, handles, analysis)
    return figure


def heat_map(analysis: RhythmResult) -> Figure:
    """Draw the rhythmic features' levels over time, with a panel for each condition.

    A feature's position is set by its peak in the first condition in which it is rhythmic.
    """
    check_analysis(analysis)
    conditions = analysis.conditions[:MOST_PANELS]
    rows = _rhythmic_rows_by_peak(analysis)
    named = len(rows) <= MOST_NAMED_ROWS
    width = max(2.6, 5.2 / len(conditions))
    height = np.clip(0.12 * len(rows) + 1, 2, 9) if named else 4.2
    figure, axes = style.panels(len(conditions), HEAT_MAP_COLUMNS, size=(width, height))
    if not rows.size:
        figure.clear()
        figure.text(0.5, 0.5, f"No feature is rhythmic at q < {analysis.fdr:g}.", ha="center")
        figure.set_figheight(1)
        return figure

    z_scores = _standardise_means(conditions, rows)
    for panel, condition, values in zip(axes, conditions, z_scores, strict=True):
        times = np.unique(condition.times)
        image = panel.pcolorfast(
            _cell_edges(times), np.arange(len(rows) + 1), values, cmap="RdBu_r", vmin=-2, vmax=2
        )
        panel.set(ylim=(len(rows), 0), yticks=[], facecolor=style.GREY)  # Gaps show as grey.
        style.time_axis(panel, times[0], times[-1], most_ticks=4)
        style.set_title(panel, style.shorten(condition.name))
    if named:
        names = [style.shorten(title) for title in analysis.study.titles[rows]]
        for panel in axes[::HEAT_MAP_COLUMNS]:
            panel.set_yticks(np.arange(len(rows)) + 0.5, names, size=7, parse_math=False)
    axes[0].set_ylabel(f"{len(rows):,} features, by peak")
    figure.colorbar(image, ax=axes, label="Standard deviations from the mean", shrink=0.6)
    return figure


def _rhythmic_rows_by_peak(analysis: RhythmResult) -> Array:
    rows = np.flatnonzero(analysis.rhythmic.any(axis=0))
    first_rhythmic_condition = analysis.rhythmic[:, rows].argmax(axis=0)
    peaks = analysis.peaks[first_rhythmic_condition, rows]
    return rows[np.argsort(peaks, kind="stable")]


def _standardise_means(conditions: Sequence[Condition], rows: Array) -> list[Array]:
    """Give each condition's means of replicates (rows, times), centred and scaled by row.

    A row has one scale in all the conditions, so that a lost rhythm looks pale.
    """
    centred = []
    for condition in conditions:
        means, _ = replicate_means(condition.values[rows], condition.times)
        masked = np.ma.masked_invalid(means)
        centred.append(masked - masked.mean(axis=1)[:, None])
    sd = np.ma.hstack(centred).std(axis=1)[:, None]
    return [values / sd for values in centred]


def _cell_edges(times: Array) -> Array:
    """Put an edge halfway between each two times, and as far again beyond the first and last."""
    middles = (times[1:] + times[:-1]) / 2
    return np.concatenate([[2 * times[0] - middles[0]], middles, [2 * times[-1] - middles[-1]]])


def fitted_curve(analysis: RhythmResult, *features: object, night: style.Night = False) -> Figure:
    """Draw the samples, the fitted cosine and its 90% band, for these identifiers or symbols.

    `night` shades 12 to 24 h, or the hours given, as in (14, 24).
    """
    check_analysis(analysis)
    study = analysis.study
    rows = _find_rows(analysis, features)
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


def _find_rows(analysis: RhythmResult, features: Sequence[object]) -> list[int]:
    """Find the rows with these identifiers or symbols. A symbol may have several."""
    ids = analysis.study.ids.astype(str)
    titles = analysis.study.titles
    matches = {
        name: np.flatnonzero((ids == name) | (titles == name)) for name in map(str, features)
    }
    advice = f"Give identifiers or symbols from the table, which has {format_names(titles, 2)}."
    if not matches:
        raise InputError(f"no feature was named. {advice}")
    if absent := [name for name, rows in matches.items() if not rows.size]:
        raise InputError(f"there is no feature called {format_names(absent)}. {advice}")
    return [int(row) for rows in matches.values() for row in rows[:MOST_ROWS_PER_SYMBOL]]


def sample_fit(analysis: RhythmResult) -> Figure:
    """Draw how far each sample's best-fitting time lies from its label. Suspects are crosses.

    Of more than 150 samples, those furthest off are drawn.
    """
    check_analysis(analysis)
    checks = analysis.checks.assign(gap=analysis.checks.best_time_h - analysis.checks.time_h)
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
        panel.plot(samples.gap[~suspect], y[~suspect], "o", color=style.BLUE, markersize=3.5)
        panel.plot(samples.gap[suspect], y[suspect], "x", color=style.RED, markersize=7, mew=2)
        panel.axvline(0, **style.REFERENCE_LINE)
        names = [style.shorten(name) for name in samples["sample"]]
        panel.set_yticks(y, names, size=7, parse_math=False)
        panel.set(xlabel="Best time less label (h)", xlim=(-limit, limit), ylim=(len(samples), -1))
        panel.set_xticks(np.linspace(-0.5, 0.5, 5) * analysis.cycle)
        panel.grid(axis="y", color=style.PALE_GREY)
        style.set_title(panel, style.shorten(condition))
    return figure


def _add_condition_legend(
    figure: Figure, handles: Sequence[object], analysis: RhythmResult
) -> None:
    if len(analysis.conditions) > 1:
        names = [style.shorten(condition.name) for condition in analysis.conditions]
        style.figure_legend(figure, handles, names)
