"""The reports of `detect` and `compare`."""

import base64
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from circakit import plots
from circakit.plots.style import colour
from circakit.reports.page import Page
from circakit.rhythms.analysis import Analysis, complaints
from circakit.rhythms.checks import UNCHECKED
from circakit.rhythms.differences.classes import CLASSES
from circakit.stats.arrays import Array


def detection_page(analysis: Analysis) -> Page:
    summary = [
        f"{f'{course.condition}: ' * (len(analysis.courses) > 1)}{rhythmic.sum():,} of "
        f"{(course.status == 'ok').sum():,} tested features are rhythmic at q < 0.05."
        for course, rhythmic in zip(analysis.courses, analysis.rhythmic, strict=True)
    ]
    if len(summary) > 1:
        summary.append("Comparing these lists overstates change: circakit compare tests it.")
    guide = (
        "Amplitude is half the swing. peak_h is the curve's peak nearest the middle of the sampled "
        f"span, modulo {analysis.cycle:g} h; its 90% interval is read clockwise."
    )
    return _page("Rhythms", summary, guide, "a rhythm", analysis)


def comparison_page(analysis: Analysis) -> Page:
    counts, first = analysis.results.change.value_counts(), analysis.courses[0].condition
    tally = ", ".join(f"{counts.get(name, 0):,} {name}" for name in CLASSES)
    guide = (
        f"Changes are from {first}, with 90% intervals; a positive peak shift is later. A feature "
        "is gained, lost or changed only if q < 0.05. A shift of baseline (mesor) alone is the "
        "same rhythm, and so is a change too small for this study to show."
    )
    summary = [f"Of {counts.sum():,} tested features: {tally}."]
    return _page("Changes of rhythm", summary, guide, "a change of amplitude or peak", analysis)


def _page(heading: str, summary: list[str], guide: str, tested: str, analysis: Analysis) -> Page:
    alerts = list(complaints(analysis.checks, analysis.cycle))
    checked = (analysis.checks.status != UNCHECKED).sum()
    summary.append(
        f"Sample checks: {checked} of {len(analysis.checks)} samples could be checked. Suspect: "
        + (f"{len(alerts)}, still included in these results." if alerts else "none.")
        if checked
        else "Sample checks: there are too few samples or rhythms to check the labels."
    )
    figures: dict[str, Figure] = {
        f"p-values of {tested}. Features without one make a flat floor.": plots.p_value_histogram(
            analysis
        ),
        "How many rhythmic features peak at each hour.": plots.peak_dial(analysis),
        "Rhythmic features, as means of the replicates.": plots.heat_map(analysis),
    }
    if analysis.checks.best_time_h.notna().any():
        caption = "Each sample's best time, judged by the other samples' rhythms."
        figures[caption] = plots.sample_fit(analysis)
    results, series = analysis.results, _series(analysis)
    about = analysis.study.annotations.iloc[results.index // series["rowsPerFeature"]]
    table = pd.concat([results.id, about.set_axis(results.index), results.iloc[:, 1:]], axis=1)
    return Page(heading, summary, figures, table, guide, alerts, "p_value", series)


def _series(analysis: Analysis) -> dict[str, Any]:
    courses = [
        {
            "name": course.condition,
            "colour": colour(number),
            "samples": course.samples.tolist(),
            "times": course.times.tolist(),
            "values": _packed(course.values),
            "curves": _packed(np.column_stack(curves)),
        }
        for number, (course, curves) in enumerate(
            zip(analysis.courses, analysis.curves, strict=True)
        )
    ]
    return {
        "courses": courses,
        "rowsPerFeature": len(analysis.results) // len(analysis.study.ids),
        "unit": "log2 level" if analysis.logged else "Level",
    }


def _packed(numbers: Array) -> str:
    largest = np.finfo(np.float32).max
    return base64.b64encode(np.clip(numbers, -largest, largest).astype("<f4").tobytes()).decode()
