"""The page that every report fills in, and its rendering as one HTML file.

The file holds its style, scripts, data and figures. page.html.jinja is its template.
"""

import base64
import io
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from jinja2 import Template
from matplotlib.figure import Figure

from circakit import __version__
from circakit.files import PathLike, atomic_write
from circakit.results import Provenance
from circakit.stats.arrays import Array

# The scripts that draw a picked row as a feature's cosine, a set's members, a well's trace, or a
# network's edge.
CURVE_SCRIPTS = ("chart.js", "curve.js", "heat.js")
MEMBER_SCRIPTS = ("chart.js", "members.js")
WELL_SCRIPTS = ("chart.js", "well.js")
GRAPH_SCRIPTS = ("graph.js",)
# A layer with more marks is saved as pixels: as shapes it would be megabytes, and slow.
MOST_VECTOR_MARKS = 3000
TITLE_LETTERS_PER_INCH = 11
CSS_PIXELS_PER_INCH = 96
# The columns that go round the clock, in which a filter such as "22 to 2" runs through midnight.
TIME_OF_DAY_COLUMN = re.compile(r"(.*\.)?peak_h|(peak_)?(low|high)_h|(stated_)?time_h")

# A line of text over a picked row's drawing, as pairs of a phrase and a column's name. The row's
# cell goes in the phrase's {}, and a phrase whose cell is empty is left out.
VerdictLine = list[tuple[str, str]]


class KeyNumber(NamedTuple):
    """One of the few numbers that a report opens with."""

    value: str
    label: str  # It reads on from the value, as "of 9,000 features are rhythmic" does.


@dataclass(frozen=True)
class Page:
    """The contents of a report. It opens with its first figure, its numbers and any alerts."""

    heading: str
    figures: Mapping[str, Figure]  # By caption, whose first sentence becomes the figure's title.
    summary: list[str]  # The findings in words, under the first figure.
    table: pd.DataFrame  # The results, which the reader can search, sort and filter.
    guide: str  # How to read the table.
    numbers: Sequence[KeyNumber] = ()
    alerts: Sequence[str] = ()
    sort_by: str | None = None
    # If there is a `series`, picking a row of the table has the `scripts` draw it from that data.
    series: Mapping[str, Any] = field(default_factory=dict)
    scripts: Sequence[str] = ()
    extra_tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # By heading.
    table_notes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # By the same headings.
    model_notes: Sequence[str] = ()  # What was done to the values. They go beside the methods.
    made: Provenance | None = None

    def save(self, path: PathLike, source: str, notes: Sequence[str] = ()) -> None:
        """Write the report. `source` names the input, and `notes` say what was read and assumed."""
        data = {
            "name": self.heading.lower(),
            "columns": [_column_data(name, column) for name, column in self.table.items()],
            "sortBy": self.sort_by,
            "series": self.series,
        }
        # They share one scope, and table.js comes last because it draws the first row.
        scripts = ["common.js", *self.scripts, "table.js"]
        said = {*self.alerts, *self.summary}.union(*self.table_notes.values())
        html = Template(_read_asset("page.html.jinja"), autoescape=True).render(
            page=self,
            source=source,
            made=self.made,
            notes=[note for note in dict.fromkeys([*notes, *self.model_notes]) if note not in said],
            pictures=[_render_figure(figure, caption) for caption, figure in self.figures.items()],
            tables={heading: _format_table(table) for heading, table in self.extra_tables.items()},
            data=data,
            version=__version__,
            style=_read_asset("page.css"),
            script="\n".join(_read_asset(name) for name in scripts),
        )
        with atomic_write(path) as partial:
            partial.write_text(html, encoding="utf-8", errors="replace")


def estimate_with_interval(phrase: str, column: str) -> VerdictLine:
    """Make a line such as "Peak at 6 h (5 to 7)", from a column and those of its interval."""
    unit = "_h" if column.endswith("_h") else ""
    stem = column.removesuffix("_h")
    return [(phrase, column), (" ({}", f"{stem}_low{unit}"), (" to {})", f"{stem}_high{unit}")]


def pack_numbers(numbers: Array, dtype: str = "<f4") -> str:
    """Encode an array in base64, for `unpack` in common.js. JSON would be four times the size."""
    largest = np.finfo(dtype).max
    return _base64(np.clip(numbers, -largest, largest).astype(dtype))


def move_to_front(table: pd.DataFrame, names: Sequence[str | None]) -> pd.DataFrame:
    """Put these columns first, where they are seen without scrolling. Absent ones are skipped."""
    leading = list(dict.fromkeys(name for name in names if name in table))
    return table[[*leading, *table.columns.drop(leading)]]


def _read_asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _render_figure(figure: Figure, caption: str) -> dict[str, Any]:
    """Render a figure as an SVG in base64, with what the template shows around it."""
    title, _, rest = caption.partition(". ")
    title = title.rstrip(".")
    _add_title(figure, title)
    for panel in figure.axes:
        for layer in panel.collections:
            marks = max(len(layer.get_paths()), len(np.asarray(layer.get_offsets())))
            layer.set_rasterized(marks > MOST_VECTOR_MARKS)
    if layout := figure.get_layout_engine():
        # A figure that still has its layout engine is drawn twice when it is saved.
        layout.execute(figure)
        figure.set_layout_engine(None)
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", dpi=300, metadata={"Date": None})
    return {
        "svg": base64.b64encode(svg.getvalue()).decode(),
        "width": round(CSS_PIXELS_PER_INCH * figure.get_figwidth()),
        "title": title,
        "caption": rest,
    }


def _add_title(figure: Figure, title: str) -> None:
    """Draw the title into the figure itself, so that a figure saved from the page keeps it."""
    lines = textwrap.wrap(title, int(TITLE_LETTERS_PER_INCH * figure.get_figwidth()))
    figure.suptitle(
        "\n".join(lines), fontsize=11, weight="bold", x=0.01, ha="left", parse_math=False
    )
    figure.set_figheight(figure.get_figheight() + 0.25 * len(lines))


def _column_data(name: object, column: pd.Series) -> dict[str, Any]:
    """Convert a column of results for common.js. Missing text is "", and numbers are packed."""
    about = {"name": str(name), "wraps": bool(TIME_OF_DAY_COLUMN.fullmatch(str(name)))}
    if column.dtype.kind in "fiu" and name != "id":
        packed = _base64(column.to_numpy("<f8", na_value=np.nan))
        return about | {"numeric": True, "whole": column.dtype.kind != "f", "cells": packed}
    text = column.astype("string").fillna("")
    cells = (text.str.lower() if column.dtype.kind == "b" else text).tolist()
    return about | {"numeric": False, "cells": cells}


def _base64(numbers: Array) -> str:
    return base64.b64encode(numbers.tobytes()).decode()


def _format_table(table: pd.DataFrame) -> dict[str, Any]:
    """Convert an extra table for the template, as plain HTML, without its empty columns."""
    cells = table.astype(object).map(_format_cell)
    cells = cells.loc[:, (cells != "").any()]
    return {"header": list(cells.columns), "rows": cells.to_numpy().tolist()}


def _format_cell(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:.4g}" if isinstance(cell, float) else str(cell)
