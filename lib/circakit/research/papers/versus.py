"""Every published number beside ours, for tables/versus_papers.tsv.

The published numbers are in published.yaml. An item there is one of a paper's tables or figures,
a case is one of its rows, and a method one of its columns.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from circakit.research.papers.reasons import (
    CHANGE_COLUMNS,
    UNEXPLAINED,
    reason_for_miss,
    variant_trials,
    within_tolerance,
)

VERSUS_COLUMNS = ["paper", "item", "case", "method", "published", "ours", "spread", "note", "kind"]
VARIANT_TABLE = "biocycle_variants"
# The column of BIO_CYCLE's tables that tests the best network against the best baseline.
T_TEST = "t_test_p"
T_TEST_LEVEL = 0.05


@cache
def published_items() -> list[dict[str, Any]]:
    """Read the papers' tables and figures from published.yaml."""
    return yaml.safe_load(Path(__file__).with_name("published.yaml").read_bytes())


def versus_papers(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Set each published number beside ours, and note whether it was reproduced, or why not.

    `tables` are the run's, by name. A number that the run did not make keeps its row.
    """
    numbers = _compare_numbers(tables)
    trials = _try_variants(numbers, tables)
    missed = numbers.disagreement.notna()
    numbers.loc[missed, "note"] = [
        f"Not reproduced ({number.disagreement}). {reason_for_miss(number, trials)}"
        for _, number in numbers[missed].iterrows()
    ]
    return numbers[VERSUS_COLUMNS]


def tally(versus: pd.DataFrame) -> pd.DataFrame:
    """Count the numbers of each kind that were reproduced or missed, in each item."""
    outcomes = versus.assign(
        reproduced=versus.note.str.startswith("Reproduced"),
        missed=versus.note.str.startswith("Not reproduced"),
        unexplained=versus.note.str.endswith(UNEXPLAINED),
    )
    outcomes["not_compared"] = ~(outcomes.reproduced | outcomes.missed)
    groups = outcomes.groupby(["paper", "item", "kind"], sort=False)
    return groups[["reproduced", "missed", "unexplained", "not_compared"]].sum().reset_index()


def variant_tally(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Count the agreements that each variant gains and loses, in each item that it moves.

    Only results count: the numbers that no setting was fitted to.
    """
    numbers = _compare_numbers(tables)
    compared = numbers[(numbers.kind == "result") & numbers.ours.notna()]
    # A miss has no note yet, so the count of notes is the count of numbers reproduced.
    by_item = compared.groupby("item").note.agg(compared="size", reproduced="count")
    trials = _try_variants(compared, tables)
    by_variant = trials.groupby(["variant", "item"])[["gained", "lost"]].sum()
    return by_variant.join(by_item)[["compared", "reproduced", "gained", "lost"]].reset_index()


def _try_variants(numbers: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return variant_trials(numbers, tables.get(VARIANT_TABLE, pd.DataFrame(columns=CHANGE_COLUMNS)))


def _compare_numbers(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Make a row for each published number. A miss has a `disagreement`, and no `note` yet."""
    rows: list[dict[str, Any]] = []
    for item in published_items():
        rows += _compare_item(item, tables.get(item.get("table", "")))
    return pd.DataFrame(rows)


def _compare_item(item: Mapping[str, Any], table: pd.DataFrame | None) -> Iterator[dict[str, Any]]:
    """Compare each number of one item with our table, which is None if the run has none."""
    our_rows = {} if table is None else table.set_index(table.columns[0]).to_dict("index")
    about = {name: item.get(name) for name in ("paper", "item", "table", "tolerance", "other_data")}
    for case, numbers in item["published"].items():
        ours = our_rows.get(_our_case(item, case), {})
        published = dict(zip(item["methods"], numbers, strict=True))
        for method, number in published.items():
            if number is None and "table" in item:
                continue  # The paper left this cell empty.
            disagreement = None
            if method not in ours:
                note = item.get("no_comparison", "Not made by this run.")
            elif disagreement := _disagreement(method, published, ours, item["tolerance"]):
                note = None
            elif method == T_TEST and np.isnan(ours[method]):
                note = "Reproduced. Ours has no p-value, as the two methods tie on every subset."
            else:
                note = "Reproduced."
            yield about | {
                "case": case,
                "method": method,
                "published": number,
                "ours": ours.get(method, np.nan),
                "spread": ours.get(f"{method}_se", np.nan),
                "note": note,
                "kind": _kind_of_number(item, case, method),
                "disagreement": disagreement,
            }


def _our_case(item: Mapping[str, Any], case: str) -> str:
    """Give the name that a published case has in our table."""
    return item.get("our_cases", {}).get(case, case)


def _kind_of_number(item: Mapping[str, Any], case: str, method: str) -> str:
    """Class a number, by how much its agreement would show. A "result" shows the most.

    The others are measured on "other_data" than the paper's, a t-test's "verdict", and "matched" on
    purpose by fitting a setting.
    """
    if "other_data" in item:
        return "other_data"
    if method == T_TEST:
        return "verdict"
    if "matched" in item and re.search(item["matched"], f"{case} {method}"):
        return "matched"
    return "result"


def _disagreement(
    method: str, published: Mapping[str, Any], ours: Mapping[str, Any], tolerance: float
) -> str | None:
    """Say how our row differs from the published one in this column, or None if they agree.

    Two t-tests agree if they reach the same verdict, whatever their p-values.
    """
    if method != T_TEST:
        gap = ours[method] - published[method]
        return None if within_tolerance(gap, tolerance) else f"{gap:+.3g}"
    their_verdict = _verdict(published)
    our_verdict = _verdict({name: ours[name] for name in published})
    # Rounding can hide which side the paper's significant difference is on.
    either_side = their_verdict == "a difference" and our_verdict != "no difference"
    if their_verdict == our_verdict or either_side:
        return None
    return f"published: {their_verdict}; ours: {our_verdict}"


def _verdict(row: Mapping[str, Any]) -> str:
    """Say what a row's t-test concludes about its best network and its best baseline."""
    significant = row[T_TEST] < T_TEST_LEVEL  # False for NaN.
    if not significant:
        return "no difference"
    scores = {name: score for name, score in row.items() if pd.notna(score) and name != T_TEST}
    network = max(score for name, score in scores.items() if name.startswith("dnn"))
    baseline = max(score for name, score in scores.items() if not name.startswith("dnn"))
    if network == baseline:
        return "a difference"
    return "the network is better" if network > baseline else "the network is worse"
