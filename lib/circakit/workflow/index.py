"""index.html: the papers again, then a run's other tables and figures, and what it left out."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Template

from circakit.location import ROOT
from circakit.research.papers.exhibits import paper_exhibits, paper_figures
from circakit.research.papers.versus import tally

# A table is shown whole up to the first number of rows, and otherwise cut to the second.
MOST_ROWS_SHOWN_WHOLE = 500
PREVIEW_ROWS = 40
VERSUS = "tables/versus_papers.tsv"
KIND_LABELS = {
    "result": "Results",
    "matched": "Fitted",
    "verdict": "Verdicts",
    "other_data": "Other data",
}
SPREAD_LABELS = {"_se": "SE", "_sd": "SD"}


def render_index(
    folder: Path,
    items: Sequence[Mapping[str, str]],
    left_out: Sequence[str],
    config: Mapping[str, Any],
) -> str:
    """Write the page's HTML. Each item has a `stage`, a `file` under `folder`, and a `caption`."""
    template = Path(__file__).with_name("index.html.jinja").read_text(encoding="utf-8")
    papers = paper_exhibits(folder)
    stages: dict[str, list[dict[str, Any]]] = {}
    for item in items:
        file = item["file"]
        if file not in paper_figures():
            # The papers' section already shows all that is in the table of comparisons.
            preview = _preview(folder / file) if file.endswith(".tsv") and file != VERSUS else {}
            stages.setdefault(item["stage"], []).append({**item, **preview})
    anchors = {
        (paper.name, exhibit.item): exhibit.anchor for paper in papers for exhibit in paper.exhibits
    }
    versus = pd.read_csv(folder / VERSUS, sep="\t")
    misses = versus[versus.note.str.startswith("Not reproduced")].to_dict("records")
    full_run = ROOT / "results/reference" / VERSUS
    return Template(template, autoescape=True).render(
        papers=papers,
        anchors=anchors,
        kinds=KIND_LABELS,
        made={item["file"] for item in items},
        stages=stages,
        left_out=left_out,
        config=config,
        tally=tally(versus),
        misses=[{name: _format_cell(cell) for name, cell in row.items()} for row in misses],
        full_run=Path(os.path.relpath(full_run, folder)).as_posix(),
    )


def _preview(path: Path) -> dict[str, Any]:
    """Lay a table out for the template. A cell is a value and its spread."""
    table = pd.read_csv(path, sep="\t")

    # A column such as auc_se is shown inside the cells of auc. Of two spreads, the later is.
    columns = list(table)
    spread_column = {}
    spread_label = {}
    for name in table:
        for suffix, label in SPREAD_LABELS.items():
            if name.endswith(suffix) and (measure := name.removesuffix(suffix)) in table:
                spread_column[measure] = name
                spread_label[measure] = label
                columns.remove(name)

    shown = table if len(table) <= MOST_ROWS_SHOWN_WHOLE else table.head(PREVIEW_ROWS)
    rows = []
    for row in shown.to_dict("records"):
        cells = []
        for name in columns:
            spread = _format_cell(row[spread_column[name]], 2) if name in spread_column else ""
            cells.append((_format_cell(row[name]), spread))
        rows.append(cells)
    header = [(name, spread_label.get(name, "")) for name in columns]
    return {"header": header, "rows": rows, "more": len(table) - len(rows)}


def _format_cell(value: object, digits: int = 3) -> str:
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return ""
    return f"{value:.{digits}g}" if abs(value) < 1000 else f"{value:.0f}"
