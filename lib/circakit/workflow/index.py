"""index.html: a run's tables and figures with their captions, and what it left out."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Template

from circakit.location import ROOT
from circakit.research.papers.versus import published_cells, tally

SHOWN_ROWS, LONGEST_WHOLE = 40, 500
VERSUS = "tables/versus_papers.tsv"
SPREADS = {"_se": "SE", "_sd": "SD"}


def render_index(
    folder: Path,
    items: Sequence[Mapping[str, str]],
    left_out: Sequence[str],
    config: Mapping[str, Any],
) -> str:
    """Each item has a `stage`, a `file` under `folder`, and a `caption`."""
    template = Path(__file__).with_name("index.html.jinja").read_text(encoding="utf-8")
    stages: dict[str, list[dict[str, Any]]] = {}
    for item in items:
        shown = _preview(folder / item["file"]) if item["file"].endswith(".tsv") else {}
        stages.setdefault(item["stage"], []).append({**item, **shown})
    versus = pd.read_csv(folder / VERSUS, sep="\t")
    misses = versus[versus.note.str.startswith("Not reproduced")]
    full_run = ROOT / "results/reference" / VERSUS
    return Template(template, autoescape=True).render(
        stages=stages,
        left_out=left_out,
        config=config,
        tally=tally(versus),
        misses=[
            {name: _cell(cell) for name, cell in row.items()} for row in misses.to_dict("records")
        ],
        full_run=Path(os.path.relpath(full_run, folder)).as_posix(),
    )


def _preview(path: Path) -> dict[str, Any]:
    """Each cell is our value, its spread if it has one, and the published value if there is one."""
    table, published = pd.read_csv(path, sep="\t"), published_cells(path.stem)
    shown = table if len(table) <= LONGEST_WHOLE else table.head(SHOWN_ROWS)
    spreads = {name[:-3]: name for name in table if name[:-3] in table and name[-3:] in SPREADS}
    names = [name for name in table if name[:-3] not in spreads or name[-3:] not in SPREADS]
    rows = [
        [
            (
                _cell(row[name]),
                _cell(row[spreads[name]], 2) if name in spreads else "",
                published.get((row[names[0]], name)),
            )
            for name in names
        ]
        for row in shown.to_dict("records")
    ]
    header = [(name, SPREADS[spreads[name][-3:]] if name in spreads else "") for name in names]
    return {"header": header, "rows": rows, "more": len(table) - len(rows)}


def _cell(value: object, digits: int = 3) -> str:
    if isinstance(value, float):
        return (
            "" if value != value else f"{value:.{digits}g}" if abs(value) < 1000 else f"{value:.0f}"
        )
    return str(value)
