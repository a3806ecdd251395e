"""index.html: a run's tables and figures with their captions, and what it left out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Template

SHOWN_ROWS = 40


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
    return Template(template, autoescape=True).render(
        stages=stages, left_out=left_out, config=config
    )


def _preview(path: Path) -> dict[str, Any]:
    table = pd.read_csv(path, sep="\t")
    rows = table.head(SHOWN_ROWS).astype(object).map(_cell).to_numpy().tolist()
    return {"header": list(table.columns), "rows": rows, "more": len(table) - len(rows)}


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else f"{value:.3g}" if abs(value) < 1000 else f"{value:.0f}"
    return str(value)
