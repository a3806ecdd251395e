"""The page that every report fills in."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader
from matplotlib.figure import Figure

from circakit import __version__
from circakit.files import PathLike, replacing

TEMPLATE, STYLE, SCRIPT = "page.html.jinja", "page.css", "page.js"
DPI = 150


@dataclass(frozen=True)
class Page:
    """`figures` are keyed by caption. With `series`, picking a row of the table draws it."""

    heading: str
    summary: list[str]
    figures: Mapping[str, Figure]
    table: pd.DataFrame
    guide: str
    alerts: Sequence[str] = ()
    sort_by: str | None = None
    series: Mapping[str, Any] = field(default_factory=dict)

    def save(self, path: PathLike, source: str, notes: Sequence[str] = ()) -> None:
        """`source` names the input, and `notes` say what was read and assumed."""
        loader = FileSystemLoader(Path(__file__).parent)
        template = Environment(loader=loader, autoescape=True).get_template(TEMPLATE)
        html = template.render(
            page=self,
            source=source,
            notes=[note for note in notes if note not in (*self.alerts, *self.summary)],
            pictures={caption: _picture(figure) for caption, figure in self.figures.items()},
            data={"columns": _columns(self.table), "sortBy": self.sort_by, "series": self.series},
            version=__version__,
            style=STYLE,
            script=SCRIPT,
        )
        with replacing(path) as partial:
            partial.write_text(html, encoding="utf-8", errors="replace")


def _picture(figure: Figure) -> dict[str, Any]:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=DPI)
    return {"png": base64.b64encode(file.getvalue()).decode(), "width": 96 * figure.get_figwidth()}


def _columns(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns = []
    for name, column in table.items():
        numeric = pd.api.types.is_float_dtype(column) or (
            pd.api.types.is_integer_dtype(column) and name != "id"
        )
        cells: list[Any]
        if numeric:
            numbers = column.to_numpy(float, na_value=float("nan")).tolist()
            cells = [float(f"{x:.4g}") if abs(x) < float("inf") else None for x in numbers]
        else:
            cells = column.astype("string").fillna("").tolist()
        columns.append({"name": str(name), "numeric": numeric, "cells": cells})
    return columns
