"""The data from which curve.js draws any one feature, and heat.js any list of them."""

from typing import Any

import numpy as np

from circakit.plots.heat_maps import PANEL_ORDER, order_by_peak
from circakit.plots.study import level_label
from circakit.plots.style import colour
from circakit.reports.page import VerdictLine, pack_numbers
from circakit.rhythms.bands import confidence_band
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.result import RhythmResult


def curve_data(
    analysis: RhythmResult, verdict: list[VerdictLine], symbol_column: str | None
) -> dict[str, Any]:
    """Gather every feature's values and fitted curves, in every condition, for `Page.series`."""
    # Each row's mean is stored apart, so that single precision keeps a small swing on a high level.
    values = np.hstack([condition.values for condition in analysis.conditions])
    row_means = np.ma.masked_invalid(values).mean(axis=1).filled(0)
    conditions = []
    for index, condition in enumerate(analysis.conditions):
        curves = analysis.curves[index]
        grid, band_shape, errors = confidence_band(condition, curves, analysis.cycle)
        level = curves.level - row_means
        # curve.js reads these columns in this order.
        parameters = [level, curves.slope, curves.amplitude, curves.period, curves.peak, errors]
        conditions.append(
            {
                "name": condition.name,
                "colour": colour(index),
                "samples": condition.samples.tolist(),
                "times": condition.times.tolist(),
                "values": pack_numbers(condition.values - row_means[:, None]),
                "curves": pack_numbers(np.column_stack(parameters)),
                "grid": grid.tolist(),
                "bandShape": band_shape.round(4).tolist(),
            }
        )
    # With levels, a feature has a class in each, and the page's heat map has no panels.
    has_classes = isinstance(analysis, Comparison) and not analysis.within
    return {
        "conditions": conditions,
        "peakRanks": pack_numbers(order_by_peak(analysis.rhythmic, analysis.peaks).argsort()),
        "classes": PANEL_ORDER if has_classes else [],
        "levels": pack_numbers(row_means, dtype="<f8"),
        "rowsPerFeature": len(analysis.results) // len(analysis.study.ids),
        "unit": level_label(analysis),
        "symbol": symbol_column,
        "statements": verdict,
    }
