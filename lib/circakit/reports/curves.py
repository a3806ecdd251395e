"""What a page needs to draw any one feature: its points, curves and bands, and its verdict."""

from typing import Any

import numpy as np

from circakit.plots.study import unit_of
from circakit.plots.style import colour
from circakit.reports.page import Statements, packed
from circakit.rhythms.bands import confidence_band
from circakit.rhythms.result import RhythmResult


def series_of(analysis: RhythmResult, statements: Statements, symbol: str | None) -> dict[str, Any]:
    """Values are stored less their row's level, so that single precision keeps their swings."""
    values = np.ma.masked_invalid(np.hstack([own.values for own in analysis.conditions]))
    levels = values.mean(axis=1).filled(0)
    conditions = []
    for number, (own, curves) in enumerate(zip(analysis.conditions, analysis.curves, strict=True)):
        grid, shape, error = confidence_band(own, curves, analysis.cycle)
        drawn = np.column_stack([curves.level - levels, *curves[1:], error])
        conditions.append(
            {
                "name": own.name,
                "colour": colour(number),
                "samples": own.samples.tolist(),
                "times": own.times.tolist(),
                "values": packed(own.values - levels[:, None]),
                "curves": packed(drawn),
                "grid": grid.tolist(),
                "bandShape": shape.round(4).tolist(),
            }
        )
    return {
        "conditions": conditions,
        "levels": packed(levels, "<f8"),
        "rowsPerFeature": len(analysis.results) // len(analysis.study.ids),
        "unit": unit_of(analysis),
        "symbol": symbol,
        "statements": statements,
    }
