"""The reports of `detect` and `compare`."""

import base64
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from circakit import plots
from circakit.plots.style import colour
from circakit.reports.page import Page
from circakit.rhythms.analysis import Analysis
from circakit.rhythms.differences.effects import ALIKE_SHIFT
from circakit.rhythms.differences.result import Comparison
from circakit.stats.arrays import Array
from circakit.tables.identifiers import text_columns

SHOWN_TEXT = 3


def detection_page(analysis: Analysis) -> Page:
    guide = (
        "Amplitude is half the swing. peak_h is the curve's peak nearest the middle of the sampled "
        f"span, modulo {analysis.cycle:g} h; its 90% interval is read clockwise."
    )
    return _page("Rhythms", guide, "a rhythm", analysis)


def comparison_page(analysis: Comparison) -> Page:
    guide = (
        f"Changes are from {analysis.compared[0]}, with 90% intervals; a positive peak shift is "
        f"later. A feature is gained, lost or changed only if q < {analysis.fdr:g}. It is the same "
        "only if its intervals rule out a halving or doubling of amplitude and a shift of "
        f"{ALIKE_SHIFT * analysis.cycle:.3g} h, whatever its baseline (mesor) does. Any other "
        "rhythm is undetermined, and is left out of the dial and the heat map."
    )
    page = _page("Changes of rhythm", guide, "a change of rhythm", analysis)
    caption = "How each rhythm changed. The cross is the change that they have in common."
    return replace(page, figures={caption: plots.change_map(analysis), **page.figures})


def _page(heading: str, guide: str, tested: str, analysis: Analysis) -> Page:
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
    results, summary = analysis.results, [analysis.headline, *analysis.details]
    # The input's first few columns of text come next to the identifier, where they are seen.
    about = results.columns[results.shape[1] - len(text_columns(analysis.study)) :]
    table = results[["id", *about[:SHOWN_TEXT], *results.columns[1:].drop(about)]]
    return Page(
        heading, summary, figures, table, guide, analysis.alerts, "p_value", _series(analysis)
    )


def _series(analysis: Analysis) -> dict[str, Any]:
    conditions = [
        {
            "name": condition.name,
            "colour": colour(number),
            "samples": condition.samples.tolist(),
            "times": condition.times.tolist(),
            "values": _packed(condition.values),
            "curves": _packed(np.column_stack(curves)),
        }
        for number, (condition, curves) in enumerate(
            zip(analysis.conditions, analysis.curves, strict=True)
        )
    ]
    return {
        "conditions": conditions,
        "rowsPerFeature": len(analysis.results) // len(analysis.study.ids),
        "unit": "log2 level" if analysis.scaled.scale != "as-is" else "Level",
    }


def _packed(numbers: Array) -> str:
    largest = np.finfo(np.float32).max
    return base64.b64encode(np.clip(numbers, -largest, largest).astype("<f4").tobytes()).decode()
