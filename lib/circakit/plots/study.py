"""The results of `detection` and `comparison`."""

from collections.abc import Sequence
from math import tau

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from circakit.errors import InputError, format_names
from circakit.plots import style
from circakit.plots.given import check_analysis
from circakit.rhythms.bands import confidence_band
from circakit.rhythms.qc.sample_times import NO_TIME, OTHER_TIME
from circakit.rhythms.result import Curves, RhythmResult
from circakit.stats.arrays import Array
from circakit.stats.replicates import replicate_means

MOST_CURVES, MOST_PANELS = 6, 12
MOST_ROWS_NAMED, MOST_SAMPLES_NAMED = 60, 150


def p_value_histogram(analysis: RhythmResult) -> Figure:
    """Features without an effect make a flat floor."""
    check_analysis(analysis)
    figure, (panel,) = style.panels(1, 1, size=(5.2, 3.4))
    results = analysis.results
    groups = results.groupby("condition", sort=False) if "condition" in results else [("", results)]
    marks = [
        panel.stairs(
            *np.histogram(own.p_value.dropna(), bins=40, range=(0, 1)),
            color=style.colour(number), fill=len(groups) == 1, linewidth=1.5,
        )
        for number, (_, own) in enumerate(groups)
    ]  # fmt: skip
    panel.set(xlabel="p-value", ylabel="Features", xlim=(-0.01, 1))
    if len(groups) > 1:
        _name_conditions(figure, marks, analysis)
    return figure


def peak_dial(analysis: RhythmResult, *, night: style.Night = False) -> Figure:
    """How many rhythmic features peak at each hour."""
    check_analysis(analysis)
    figure, panel = style.clock_face(analysis.cycle, (5.2, 3.8))
    edges, marks = np.linspace(0, tau, 25), []
    for number, (peaks, rhythmic) in enumerate(zip(analysis.peaks, analysis.rhythmic, strict=True)):
        counts = np.histogram(peaks[rhythmic] * tau / analysis.cycle, edges)[0]
        colour = style.colour(number)
        marks.append(
            panel.bar(edges[:-1], counts, tau / 24, align="edge", ec=colour, fc=(colour, 0.35))
        )
    panel.yaxis.set_major_locator(MaxNLocator(3, integer=True, prune="lower"))
    panel.tick_params(axis="y", labelsize=8)
    panel.set_ylim(0, top := max(1, panel.get_ylim()[1]))
    if hours := style.night_hours(night):
        dusk, length = (hour * tau / analysis.cycle for hour in hours)
        panel.bar(dusk, top, length, align="edge", color=style.NIGHT, zorder=0)
    _name_conditions(figure, marks, analysis)
    return figure


def heat_map(analysis: RhythmResult) -> Figure:
    """Rhythmic features, in order of their peak in the first condition that has one."""
    check_analysis(analysis)
    conditions = analysis.conditions[:MOST_PANELS]
    rows = np.flatnonzero(analysis.rhythmic.any(axis=0))
    peaks = analysis.peaks[analysis.rhythmic[:, rows].argmax(axis=0), rows]
    rows = rows[np.argsort(peaks, kind="stable")]
    named = len(rows) <= MOST_ROWS_NAMED
    size = max(2.6, 5.2 / len(conditions)), np.clip(0.12 * len(rows) + 1, 2, 9) if named else 4.2
    figure, axes = style.panels(len(conditions), 4, size=size)
    if not rows.size:
        figure.clear()
        figure.text(0.5, 0.5, f"No feature is rhythmic at q < {analysis.fdr:g}.", ha="center")
        figure.set_figheight(1)
        return figure
    means = [replicate_means(condition.values[rows], condition.times) for condition in conditions]
    centred = [np.ma.masked_invalid(values) for values, _ in means]
    centred = [values - values.mean(axis=1)[:, None] for values in centred]
    # One scale for a row in all the conditions, so that a lost rhythm looks pale.
    spread = np.ma.hstack(centred).std(axis=1)[:, None]
    for panel, condition, values, (_, times) in zip(axes, conditions, centred, means, strict=False):
        image = panel.pcolorfast(
            _edges(times), np.arange(len(rows) + 1), values / spread, cmap="RdBu_r", vmin=-2, vmax=2
        )
        panel.set(ylim=(len(rows), 0), yticks=[], facecolor=style.GREY)
        style.time_axis(panel, times[0], times[-1], most=4)
        style.title(panel, style.short(condition.name))
    for panel in axes[::4] if named else []:
        names = list(map(style.short, analysis.study.titles[rows]))
        panel.set_yticks(np.arange(len(rows)) + 0.5, names, size=7, parse_math=False)
    axes[0].set_ylabel(f"{len(rows):,} features, by peak")
    figure.colorbar(image, ax=axes, label="Standard deviations from the mean", shrink=0.6)
    return figure


def fitted_curve(analysis: RhythmResult, *features: object, night: style.Night = False) -> Figure:
    """The points, the fitted cosine and its 90% band, for each of these identifiers or symbols.

    `night` shades 12 to 24 h, or the hours given, as in (14, 24).
    """
    check_analysis(analysis)
    rows, titles = _rows_of(analysis, features), analysis.study.titles
    figure, axes = style.panels(len(rows), 3, size=(3.6 if len(rows) > 1 else 5.2, 2.8))
    marks = []
    for number, (condition, curves) in enumerate(
        zip(analysis.conditions, analysis.curves, strict=True)
    ):
        colour, own = style.colour(number), Curves(*(column[rows] for column in curves))
        grid, shape, error = confidence_band(
            condition._replace(values=condition.values[rows]), own, analysis.cycle
        )
        for at, (panel, row) in enumerate(zip(axes, rows, strict=True)):
            curve, reach = own.at(at, grid), error[at] * shape
            panel.fill_between(grid, curve - reach, curve + reach, color=colour, alpha=0.15, lw=0)
            panel.plot(grid, curve, color=colour)
            points = panel.plot(condition.times, condition.values[row], "o", color=colour, ms=3.5)
        marks += points
    for panel, row in zip(axes, rows, strict=True):
        style.time_axis(panel, analysis.study.times.min(), analysis.study.times.max(), night)
        panel.set_ylabel(unit_of(analysis))
        panel.ticklabel_format(axis="y", useOffset=False, scilimits=(-3, 5), useMathText=True)
        style.title(panel, style.short(titles[row]))
    _name_conditions(figure, marks, analysis)
    return figure


def unit_of(analysis: RhythmResult) -> str:
    return {"as-is": "Level", "ct": "Minus Ct"}.get(analysis.scaled.scale, "log2 level")


def _rows_of(analysis: RhythmResult, features: Sequence[object]) -> list[int]:
    ids, titles = analysis.study.ids.astype(str), analysis.study.titles
    found = {
        str(name): np.flatnonzero((ids == str(name)) | (titles == str(name))) for name in features
    }
    if (absent := [name for name, rows in found.items() if not rows.size]) or not found:
        raise InputError(
            f"the features are {format_names(titles, 2)}, but not {format_names(absent or [''])}."
        )
    return [int(row) for rows in found.values() for row in rows[:MOST_CURVES]]


def sample_fit(analysis: RhythmResult) -> Figure:
    """How far each sample's best time lies from its label. Suspect samples are crosses.

    Of more than 150 samples, those furthest off are drawn.
    """
    check_analysis(analysis)
    checks = analysis.checks.assign(gap=lambda own: own.best_time_h - own.time_h)
    checks = checks.loc[
        checks.gap.abs().fillna(-1).nlargest(MOST_SAMPLES_NAMED).index.sort_values()
    ]
    conditions = [own for own in analysis.conditions if own.name in set(checks.condition)]
    height = 0.9 + 0.125 * checks.condition.value_counts().max()
    figure, axes = style.panels(len(conditions), 4, size=(3.6, height))
    reach = 0.56 * analysis.cycle
    for panel, condition in zip(axes, conditions, strict=True):
        own = checks[checks.condition == condition.name]
        places, suspect = np.arange(len(own)), own.status.isin([NO_TIME, OTHER_TIME]).to_numpy()
        panel.plot(own.gap[~suspect], places[~suspect], "o", color=style.BLUE, markersize=3.5)
        panel.plot(own.gap[suspect], places[suspect], "x", color=style.RED, markersize=7, mew=2)
        panel.axvline(0, color=style.GREY, linestyle=":", linewidth=0.8)
        panel.set_yticks(places, list(map(style.short, own["sample"])), size=7, parse_math=False)
        panel.set(xlabel="Best time less label (h)", xlim=(-reach, reach), ylim=(len(own), -1))
        panel.set_xticks(np.linspace(-0.5, 0.5, 5) * analysis.cycle)
        panel.grid(axis="y", color=style.NIGHT)
        style.title(panel, style.short(condition.name))
    return figure


def _name_conditions(figure: Figure, marks: Sequence[object], analysis: RhythmResult) -> None:
    if len(analysis.conditions) > 1:
        style.key(figure, marks, [style.short(condition.name) for condition in analysis.conditions])


def _edges(times: Array) -> Array:
    middles = (times[1:] + times[:-1]) / 2
    return np.concatenate([[2 * times[0] - middles[0]], middles, [2 * times[-1] - middles[-1]]])
