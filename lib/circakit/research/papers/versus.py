"""tables/versus_papers.tsv: every published number beside ours."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

COLUMNS = ["paper", "item", "case", "method", "published", "ours", "spread", "note"]
SIGNIFICANT = 0.05


def published_items() -> list[dict[str, Any]]:
    return yaml.safe_load(Path(__file__).with_name("published.yaml").read_bytes())


def published_cells(table: str) -> dict[tuple[str, str], float]:
    """The published numbers of one of our tables, by its case and column."""
    return {
        (item.get("our_cases", {}).get(case, case), method): number
        for item in reversed(published_items())
        if item.get("table") == table
        for case, numbers in item["published"].items()
        for method, number in zip(item["methods"], numbers, strict=True)
    }


def versus_papers(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """`tables` are the run's, by name. A number that the run did not make keeps its row."""
    rows = [
        row for item in published_items() for row in _rows(item, tables.get(item.get("table", "")))
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def tally(versus: pd.DataFrame) -> pd.DataFrame:
    """For each of the papers' tables and figures: how many numbers reproduce, of those compared."""
    verdicts = versus.assign(
        reproduced=versus.note.str.startswith("Reproduced"),
        missed=versus.note.str.startswith("Not reproduced"),
    )
    groups = verdicts.groupby(["paper", "item"], sort=False)
    counts = groups[["reproduced", "missed"]].sum()
    return counts.assign(not_compared=groups.size() - counts.sum(axis=1)).reset_index()


def _rows(item: Mapping[str, Any], table: pd.DataFrame | None) -> Iterator[list[Any]]:
    results = {} if table is None else table.set_index(table.columns[0]).to_dict("index")
    for case, numbers in item["published"].items():
        ours = results.get(item.get("our_cases", {}).get(case, case), {})
        published = dict(zip(item["methods"], numbers, strict=True))
        for method, number in published.items():
            if number is None and "table" in item:
                continue
            if method not in ours:
                note = item.get("no_comparison", "Not made by this run.")
            elif fault := _difference(item, method, published, ours):
                reason = _reason(item["reasons"], f"{case} {method}")
                note = f"Not reproduced ({fault}). {reason}"
            elif np.isnan(ours[method]) and method == "t_test_p":
                note = "Reproduced. Ours has no p-value, as the two methods tie on every subset."
            else:
                note = "Reproduced."
            values = [number, ours.get(method), ours.get(f"{method}_se", np.nan)]
            yield [item["paper"], item["item"], case, method, *values, note]


def _difference(
    item: Mapping[str, Any], method: str, published: Mapping[str, Any], ours: Mapping[str, Any]
) -> str | None:
    if method != "t_test_p":
        gap = ours[method] - published[method]
        # Rounded, since 0.87 less 0.85 is a little over 0.02 in binary.
        return None if round(abs(gap), 9) <= item["tolerance"] else f"{gap:+.3g}"
    theirs, mine = _verdict(published), _verdict({name: ours[name] for name in published})
    # Rounding can hide which side the paper's significant difference is on.
    agree = theirs == mine or (theirs == "a difference" and mine != "no difference")
    return None if agree else f"published: {theirs}; ours: {mine}"


def _verdict(row: Mapping[str, Any]) -> str:
    if not row["t_test_p"] < SIGNIFICANT:
        return "no difference"
    values = {
        name: value for name, value in row.items() if value is not None and name != "t_test_p"
    }
    mlp = max(value for name, value in values.items() if name.startswith("dnn"))
    baseline = max(value for name, value in values.items() if not name.startswith("dnn"))
    return (
        "a difference"
        if mlp == baseline
        else f"the network is {'better' if mlp > baseline else 'worse'}"
    )


def _reason(reasons: Mapping[str, str], name: str) -> str:
    return next(why for pattern, why in reasons.items() if re.search(pattern, name))
