"""The page that every report fills in."""

import base64
import io
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Template
from matplotlib.figure import Figure

from circakit import __version__
from circakit.files import PathLike, replacing
from circakit.results import Provenance
from circakit.stats.arrays import Array

TEMPLATE, STYLE = "page.html.jinja", "page.css"
COMMON, TABLE = "common.js", "table.js"
CURVE, WELL, GRAPH = ("chart.js", "curve.js"), ("chart.js", "well.js"), ("graph.js",)
# Past this many marks, a layer is saved as pixels: as shapes it would be megabytes, and slow.
MOST_SHAPES, DPI = 3000, 300
LETTERS_PER_INCH = 11

# Lines of (words, column) pairs. The row's cell goes in the {}. An empty one drops its words.
Statements = list[list[tuple[str, str]]]


@dataclass(frozen=True)
class Page:
    """`figures` are keyed by caption, whose first sentence is the title.

    With `series`, picking a row of the table draws it, by the scripts in `drawing`.
    """

    heading: str
    summary: list[str]
    figures: Mapping[str, Figure]
    table: pd.DataFrame
    guide: str
    alerts: Sequence[str] = ()
    sort_by: str | None = None
    series: Mapping[str, Any] = field(default_factory=dict)
    drawing: Sequence[str] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    made: Provenance | None = None

    def save(self, path: PathLike, source: str, notes: Sequence[str] = ()) -> None:
        """`source` names the input, and `notes` say what was read and assumed."""
        data = {"columns": _columns(self.table), "sortBy": self.sort_by, "series": self.series}
        html = Template(_text(TEMPLATE), autoescape=True).render(
            page=self,
            source=source,
            made=self.made,
            notes=[note for note in notes if note not in (*self.alerts, *self.summary)],
            pictures=[_picture(figure, caption) for caption, figure in self.figures.items()],
            tables={heading: _static(table) for heading, table in self.tables.items()},
            data=data | {"name": self.heading.lower()},
            version=__version__,
            style=_text(STYLE),
            script="\n".join(map(_text, [COMMON, *self.drawing, TABLE])),
        )
        with replacing(path) as partial:
            partial.write_text(html, encoding="utf-8", errors="replace")


def interval(words: str, column: str) -> list[tuple[str, str]]:
    """A statement of an estimate, with its interval."""
    stem, unit = column.removesuffix("_h"), "_h" * column.endswith("_h")
    return [(words, column), (" ({}", f"{stem}_low{unit}"), (" to {})", f"{stem}_high{unit}")]


def packed(numbers: Array, kind: str = "<f4") -> str:
    """For a script's `unpack`: a quarter of the size of JSON."""
    largest = np.finfo(kind).max
    return base64.b64encode(np.clip(numbers, -largest, largest).astype(kind).tobytes()).decode()


def led_by(table: pd.DataFrame, names: Sequence[str | None]) -> pd.DataFrame:
    """With these columns first, where they are seen without scrolling."""
    leading = list(dict.fromkeys(name for name in names if name in table))
    return table[[*leading, *table.columns.drop(leading)]]


def _text(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _picture(figure: Figure, caption: str) -> dict[str, Any]:
    """The title is part of the picture, so that a saved figure has it."""
    title, _, rest = caption.partition(". ")
    lines = textwrap.wrap(title := title.rstrip("."), int(LETTERS_PER_INCH * figure.get_figwidth()))
    figure.suptitle(
        "\n".join(lines), fontsize=11, weight="bold", x=0.01, ha="left", parse_math=False
    )
    figure.set_figheight(figure.get_figheight() + 0.25 * len(lines))
    for layer in (layer for panel in figure.axes for layer in panel.collections):
        shapes = max(len(layer.get_paths()), len(np.asarray(layer.get_offsets())))
        layer.set_rasterized(shapes > MOST_SHAPES)
    file = io.BytesIO()
    figure.savefig(file, format="svg", dpi=DPI, metadata={"Date": None})
    svg = base64.b64encode(file.getvalue()).decode()
    return {"svg": svg, "width": round(96 * figure.get_figwidth()), "title": title, "caption": rest}


def _columns(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns = []
    for name, column in table.items():
        numeric = column.dtype.kind in "fiu" and name != "id"
        cells: list[Any]
        if numeric:
            numbers = column.to_numpy(float, na_value=float("nan")).tolist()
            # The TSV's digits, so that a filter and a download agree with it.
            cells = [float(f"{x:.6g}") if abs(x) < float("inf") else None for x in numbers]
        else:
            text = column.astype("string").fillna("")
            cells = (text.str.lower() if column.dtype.kind == "b" else text).tolist()
        columns.append({"name": str(name), "numeric": numeric, "cells": cells})
    return columns


def _static(table: pd.DataFrame) -> dict[str, Any]:
    def shown(cell: object) -> object:
        return "" if pd.isna(cell) else f"{cell:.4g}" if isinstance(cell, float) else cell

    rows = [list(map(shown, row)) for row in table.itertuples(index=False)]
    return {"header": list(table.columns), "rows": rows}
