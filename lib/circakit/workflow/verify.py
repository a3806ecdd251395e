"""Whether two runs agree. They cannot to the digit, since training differs between machines.

A table's `rules` are its entry in tolerances.yaml, which explains their keys.
"""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from circakit.errors import CircakitError
from circakit.stats.circular import DAY_H, circular_distance
from circakit.workflow.claims import find_reversals, row_labels, stated_claims, t_test_claims

# How many standard deviations, or standard errors, of their difference two numbers may be apart.
# A run has thousands of numbers, and each standard error comes from only ten subsets.
SPREADS_ALLOWED = {"_sd": 2.5, "_se": 5.0}
# The share of itself by which a number may move besides: for rounding, or for want of a spread.
ROUNDING_SHARE = 0.002
SHARE_WITHOUT_SPREAD = 0.02
TIME_OF_DAY_COLUMNS = ("peak_h", "time_h", "low_h", "high_h")
VERDICT_COLUMNS = ["table", "row", "column", "reference", "run", "tolerance", "verdict"]
FAILING_VERDICTS = {"differs", "reversed", "not in the reference"}

TableRules = Mapping[str, Any]
VerdictRow = dict[str, Any]


def verify(run: Path, reference: Path, made: Collection[str]) -> pd.DataFrame:
    """Compare the tables of two runs' folders. `made` lists the files that `run` could make.

    The result has a row for each value or claim that differs, and one for each other table.
    """
    in_reference = {f"tables/{path.name}" for path in reference.glob("tables/*.tsv")}
    if not in_reference:
        raise CircakitError(f"{reference} holds no tables/ to compare with.")
    in_run = {file for file in made if file.startswith("tables/")}
    config = reference / "config.yaml"
    demo = config.is_file() and yaml.safe_load(config.read_bytes())["scale"] == "demo"
    rows: list[VerdictRow] = []
    for file in sorted(in_reference | in_run):
        if file not in in_run:
            verdicts = [{"verdict": "not made"}]
        elif not (reference / file).is_file():
            verdicts = [{"verdict": "not in the reference"}]
        else:
            verdicts = _compare_files(reference / file, run / file, demo=demo)
        rows += [{"table": Path(file).stem} | verdict for verdict in verdicts]
    return pd.DataFrame(rows, columns=VERDICT_COLUMNS)


def summarise_verdicts(verdicts: pd.DataFrame) -> str:
    """Summarise `verify`'s verdicts, and raise the summary as an error if any of them fails."""
    tables = verdicts.groupby("verdict").table.unique()
    sentences = [f"{len(tables.get('agrees', []))} tables agree with the reference."]
    for verdict in tables.index.drop("agrees", errors="ignore"):
        sentences.append(f"{verdict.capitalize()}: {', '.join(tables[verdict])}.")
    summary = " ".join(sentences)
    if FAILING_VERDICTS & set(tables.index):
        raise CircakitError(summary)
    return summary


@cache
def tolerances() -> dict[str, Any]:
    """Read tolerances.yaml."""
    return yaml.safe_load(Path(__file__).with_name("tolerances.yaml").read_bytes())


def _compare_files(reference_file: Path, run_file: Path, *, demo: bool) -> list[VerdictRow]:
    """Compare one table's values, and then the claims that rest on it."""
    name = reference_file.stem
    reference = pd.read_csv(reference_file, sep="\t")
    run = pd.read_csv(run_file, sep="\t")
    rules = _rules_of(name)
    verdicts = list(_find_differences(reference, run, rules))
    if set(reference) == set(run):
        keys = _key_columns(reference, rules)
        for claim in [*stated_claims(name, demo=demo), *t_test_claims(reference, keys)]:
            verdicts += find_reversals(reference, run, keys, claim)
    return verdicts or [{"verdict": "agrees"}]


def _rules_of(table: str) -> TableRules:
    """Look up a table's rules, and add the columns that are free in every table."""
    rules = tolerances()["tables"].get(table, {})
    return rules | {"free": rules.get("free", []) + tolerances()["free"]}


def _key_columns(table: pd.DataFrame, rules: TableRules) -> list[str]:
    """Name the columns that identify a row: those of text, unless the rules say otherwise."""
    text = [name for name in table if name not in rules["free"] and not _is_numeric(table[name])]
    return [name for name in rules.get("keys", text) if name in table]


def _find_differences(
    reference: pd.DataFrame, run: pd.DataFrame, rules: TableRules
) -> Iterator[VerdictRow]:
    """Find the columns and rows that only one table has, and the values that are too far apart."""
    for column in reference.columns.symmetric_difference(run.columns):
        yield {"column": column, "verdict": "differs"}
    columns = [name for name in reference if name in run and name not in rules["free"]]

    keys = _key_columns(reference[columns], rules)
    order = rules.get("repeats_by", [])
    reference = _index_by_keys(reference.sort_values(order), keys)
    run = _index_by_keys(run.sort_values(order), keys)
    unmatched = reference.index.symmetric_difference(run.index)
    if len(unmatched) > rules.get("rows_may_differ", 0) * len(reference):
        yield from ({"row": row, "verdict": "differs"} for row in unmatched)

    reference, run = reference.align(run, join="inner")
    interval_ends = {name for ends in rules.get("between", {}).values() for name in ends}
    for column in columns:
        if column not in interval_ends and not column.endswith(tuple(SPREADS_ALLOWED)):
            yield from _compare_column(reference, run, column, rules)


def _compare_column(
    reference: pd.DataFrame, run: pd.DataFrame, column: str, rules: TableRules
) -> Iterator[VerdictRow]:
    """Find where a column differs: numbers by more than their tolerance, and text at all."""
    expected, actual = reference[column], run[column]
    if _is_numeric(expected) and _is_numeric(actual):
        tolerance = _tolerance(reference, run, column, rules)
        if column in TIME_OF_DAY_COLUMNS:
            agrees = circular_distance(expected, actual) <= tolerance
        else:
            agrees = abs(expected - actual) <= tolerance
    else:
        tolerance = pd.Series(np.nan, expected.index)
        agrees = expected == actual
    both_missing = expected.isna() & actual.isna()
    for row in expected.index[~(agrees | both_missing)]:
        yield {
            "row": row,
            "column": column,
            "verdict": "differs",
            "reference": expected[row],
            "run": actual[row],
            "tolerance": tolerance[row],
        }


def _tolerance(
    reference: pd.DataFrame, run: pd.DataFrame, column: str, rules: TableRules
) -> pd.Series:
    """Work out how far each row's value may move."""
    if column in rules.get("share", {}):
        tolerance = rules["share"][column] * abs(reference[column])
    else:
        size = 1 if column in TIME_OF_DAY_COLUMNS else abs(reference[column])
        tolerance = _spread_allowance(reference, run, column, rules) + ROUNDING_SHARE * size
        tolerance = tolerance.fillna(SHARE_WITHOUT_SPREAD * size)
    return tolerance + rules.get("within", {}).get(column, 0)


def _spread_allowance(
    reference: pd.DataFrame, run: pd.DataFrame, column: str, rules: TableRules
) -> pd.Series:
    """Work out how far each value may move by its spread or interval. NaN if it has neither.

    Both runs' spreads count, but the run's is capped, so that a wild run cannot excuse itself.
    """
    if column in rules.get("between", {}):
        low, high = rules["between"][column]
        reference_width = (reference[high] - reference[low]) % DAY_H
        run_width = (run[high] - run[low]) % DAY_H
        return np.fmax(reference_width, np.fmin(run_width, reference_width.max()))
    allowance = pd.Series(np.nan, reference.index)
    for suffix, multiple in SPREADS_ALLOWED.items():
        if column + suffix in reference:
            reference_spread = reference[column + suffix]
            run_spread = np.fmin(run[column + suffix], 3 * reference_spread.max())
            allowance = multiple * np.hypot(reference_spread, run_spread)
    return allowance


def _is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "if"


def _index_by_keys(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Index rows by their keys. Those that share them are numbered in order: "a", "a #2"."""
    labels = pd.Series(row_labels(table, keys), dtype=str)
    repeats = labels.groupby(labels).cumcount()
    return table.set_axis(labels.where(repeats == 0, labels + " #" + (repeats + 1).astype(str)))
