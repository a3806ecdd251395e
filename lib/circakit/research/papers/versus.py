"""tables/versus_papers.tsv: every published number beside ours."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from circakit.research.papers.reasons import UNEXPLAINED, reason, variant_trials, within

COLUMNS = ["paper", "item", "case", "method", "published", "ours", "spread", "note", "kind"]
VARIANT_TABLES = ("biocycle_variants", "afgc_variants")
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
    numbers = _numbers(tables)
    trials, missed = _trials(numbers, tables), numbers.fault.notna()
    numbers.loc[missed, "note"] = [
        f"Not reproduced ({number.fault}). {reason(number, trials)}"
        for _, number in numbers[missed].iterrows()
    ]
    return numbers[COLUMNS]


def tally(versus: pd.DataFrame) -> pd.DataFrame:
    """For each kind of number in each of the papers' tables and figures: how many reproduce."""
    verdicts = versus.assign(
        reproduced=versus.note.str.startswith("Reproduced"),
        missed=versus.note.str.startswith("Not reproduced"),
        unexplained=versus.note.str.endswith(UNEXPLAINED),
    )
    verdicts["not_compared"] = ~(verdicts.reproduced | verdicts.missed)
    groups = verdicts.groupby(["paper", "item", "kind"], sort=False)
    return groups[["reproduced", "missed", "unexplained", "not_compared"]].sum().reset_index()


def variant_tally(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """What each variant gains and loses in each of the papers' tables that it moves."""
    numbers = _numbers(tables)
    compared = numbers[(numbers.kind != "verdict") & numbers.ours.notna()]
    usual = compared.groupby("item").note.agg(compared="size", reproduced="count")
    moved = _trials(numbers, tables).groupby(["variant", "item"])[["gained", "lost"]].sum()
    return moved.join(usual)[[*usual, *moved]].reset_index()


def _trials(numbers: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return variant_trials(numbers, [tables[name] for name in VARIANT_TABLES if name in tables])


def _numbers(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A miss has a `fault`, and no `note` yet."""
    rows = [
        row for item in published_items() for row in _rows(item, tables.get(item.get("table", "")))
    ]
    return pd.DataFrame(rows)


def _rows(item: Mapping[str, Any], table: pd.DataFrame | None) -> Iterator[dict[str, Any]]:
    results = {} if table is None else table.set_index(table.columns[0]).to_dict("index")
    facts = {name: item.get(name) for name in ("paper", "item", "table", "tolerance", "other_data")}
    for case, numbers in item["published"].items():
        ours = results.get(item.get("our_cases", {}).get(case, case), {})
        published = dict(zip(item["methods"], numbers, strict=True))
        rival = ours.get("best_baseline")
        for method, number in published.items():
            if number is None and "table" in item:
                continue
            fault = None
            if method not in ours:
                note = item.get("no_comparison", "Not made by this run.")
            elif fault := _difference(item, method, published, ours):
                note = None
            elif np.isnan(ours[method]) and method == "t_test_p":
                note = "Reproduced. Ours has no p-value, as the two methods tie on every subset."
            else:
                note = "Reproduced."
            yield facts | {
                "case": case,
                "method": method,
                "published": number,
                "ours": ours.get(method, np.nan),
                "spread": ours.get(f"{method}_se", np.nan),
                "note": note,
                "kind": _kind(item, case, method),
                "fault": fault,
                "other_rival": None if rival in published else rival,
            }


def _kind(item: Mapping[str, Any], case: str, method: str) -> str:
    if method == "t_test_p":
        return "verdict"
    matched = "matched" in item and re.search(item["matched"], f"{case} {method}")
    return "matched" if matched else "result"


def _difference(
    item: Mapping[str, Any], method: str, published: Mapping[str, Any], ours: Mapping[str, Any]
) -> str | None:
    if method != "t_test_p":
        gap = ours[method] - published[method]
        return None if within(gap, item["tolerance"]) else f"{gap:+.3g}"
    # Our p-value may be against a baseline that the paper lacks, and so must its direction be.
    tested = [*published, ours.get("best_baseline", method)]
    theirs, mine = _verdict(published), _verdict({name: ours[name] for name in tested})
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
