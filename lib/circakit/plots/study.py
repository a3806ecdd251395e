"""The results of `detection` and `comparison`."""

from collections.abc import Sequence
from math import tau

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from circakit.errors import InputError, some
from circakit.plots import style
from circakit.plots.given import check_analysis
from circakit.rhythms.analysis import Analysis
from circakit.rhythms.checks import NO_TIME, OTHER_TIME
from circakit.rhythms.series import replicate_means
from circakit.stats.arrays import Array

MOST_CURVES, MOST_PANELS = 6, 12


def p_value_histogram(analysis: Analysis) -> Figure:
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


def peak_dial(analysis: Analysis) -> Figure:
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
    panel.set_ylim(0, max(1, panel.get_ylim()[1]))
    _name_conditions(figure, marks, analysis)
    return figure


def heat_map(analysis: Analysis) -> Figure:
    """Rhythmic features, in order of their peak in the first condition that has one."""
    check_analysis(analysis)
    conditions = analysis.conditions[:MOST_PANELS]
    rows = np.flatnonzero(analysis.rhythmic.any(axis=0))
    peaks = analysis.peaks[analysis.rhythmic[:, rows].argmax(axis=0), rows]
    rows = rows[np.argsort(peaks, kind="stable")]
    figure, axes = style.panels(len(conditions), 4, size=(max(2.6, 5.2 / len(conditions)), 4.2))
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
        panel.set(xlabel="Time (h)", ylim=(len(rows), 0), yticks=[], facecolor=style.GREY)
        panel.set_xticks(times[:: -(-len(times) // 7)])
        style.title(panel, style.short(condition.name))
    axes[0].set_ylabel(f"{len(rows):,} features, by peak")
    figure.colorbar(image, ax=axes, label="Standard deviations from the mean", shrink=0.6)
    return figure


def fitted_curve(analysis: Analysis, *features: object) -> Figure:
    """The points and the fitted cosine of each of these identifiers."""
    check_analysis(analysis)
    names, wanted = analysis.study.ids.astype(str), [str(feature) for feature in features]
    if (absent := [name for name in wanted if name not in names]) or not wanted:
        raise InputError(f"the features are {some(names, 2)}, but not {some(absent or [''])}.")
    rows = [row for name in wanted for row in np.flatnonzero(names == name)[:MOST_CURVES]]
    figure, axes = style.panels(len(rows), 3, size=(3.6 if len(rows) > 1 else 5.2, 2.8))
    for panel, row in zip(axes, rows, strict=True):
        marks = []
        for number, condition in enumerate(analysis.conditions):
            times, colour = (
                np.linspace(condition.times[0], condition.times[-1], 400),
                style.colour(number),
            )
            panel.plot(times, analysis.curves[number].at(row, times), color=colour)
            marks += panel.plot(
                condition.times, condition.values[row], "o", color=colour, markersize=3.5
            )
        panel.set(
            xlabel="Time (h)", ylabel="log2 level" if analysis.scaled.scale != "as-is" else "Level"
        )
        style.title(panel, style.short(names[row]))
    _name_conditions(figure, marks, analysis)
    return figure


def sample_fit(analysis: Analysis) -> Figure:
    """Each sample's label against the time that fits it best. Suspect samples are crosses."""
    check_analysis(analysis)
    figure, (panel,) = style.panels(1, 1, size=(5.2, 3.4))
    checks, marks = analysis.checks, []
    gap = checks.best_time_h - checks.time_h
    for number, condition in enumerate(analysis.conditions):
        own = checks.condition == condition.name
        marks += panel.plot(checks.time_h[own], gap[own], "o", c=style.colour(number), alpha=0.6)
    for row in checks[checks.status.isin([NO_TIME, OTHER_TIME]) & gap.notna()].itertuples():
        place = row.time_h, gap[row.Index]
        panel.plot(*place, "x", color=style.BLACK, markersize=10)
        panel.annotate(
            style.short(row.sample), place, (7, 3), textcoords="offset points", size=8,
            parse_math=False,
        )  # fmt: skip
    panel.axhline(0, color=style.GREY, linestyle=":", linewidth=0.8)
    reach = 0.56 * analysis.cycle
    panel.set(xlabel="Labelled time (h)", ylabel="Best time less label (h)", ylim=(-reach, reach))
    _name_conditions(figure, marks, analysis)
    return figure


def _name_conditions(figure: Figure, marks: Sequence[object], analysis: Analysis) -> None:
    if len(analysis.conditions) > 1:
        style.key(figure, marks, [style.short(condition.name) for condition in analysis.conditions])


def _edges(times: Array) -> Array:
    middles = (times[1:] + times[:-1]) / 2
    return np.concatenate([[2 * times[0] - middles[0]], middles, [2 * times[-1] - middles[-1]]])
