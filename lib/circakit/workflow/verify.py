"""Whether two runs agree. They cannot to the digit, since training differs between machines."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from circakit.errors import CircakitError
from circakit.stats.circular import DAY_H, circular_distance
from circakit.workflow.claims import Claim, reversals, stated_claims, tested_claims

# A run has thousands of numbers, and each standard error comes from only ten subsets.
STANDARD_ERRORS, STANDARD_DEVIATIONS = 5.0, 2.5
# For a number with a spread, only its rounding; for one without, a little more.
ROUNDING, WITHOUT_SPREAD = 0.002, 0.02
TIMES_OF_DAY = ("peak_h", "time_h", "low_h", "high_h")
COLUMNS = ["table", "row", "column", "reference", "run", "tolerance", "verdict"]


def verify(run: Path, reference: Path, made: Collection[str]) -> pd.DataFrame:
    """A row for each value or claim that differs, and each table that agrees or was not `made`."""
    paths = sorted(reference.glob("tables/*.tsv"))
    if not paths:
        raise CircakitError(f"{reference} holds no tables/ to compare with.")
    config = reference / "config.yaml"
    demo = config.is_file() and yaml.safe_load(config.read_bytes())["scale"] == "demo"
    rows: list[dict[str, Any]] = []
    for name in sorted({f"tables/{path.name}" for path in paths}.union(made)):
        if not name.startswith("tables/"):
            continue
        if name not in made or not (reference / name).is_file():
            found = [{"verdict": "not in the reference" if name in made else "not made"}]
        else:
            expected, actual = (pd.read_csv(folder / name, sep="\t") for folder in (reference, run))
            rules, claims = rules_of(Path(name).stem), stated_claims(Path(name).stem, demo=demo)
            found = [
                *differences(expected, actual, rules),
                *_reversed(expected, actual, rules, claims),
            ] or [{"verdict": "agrees"}]
        rows += [{"table": Path(name).stem} | row for row in found]
    return pd.DataFrame(rows, columns=COLUMNS)


@cache
def tolerances() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("tolerances.yaml").read_bytes())


def rules_of(table: str) -> dict[str, Any]:
    rules = tolerances()
    own = rules["tables"].get(table, {})
    return own | {"free": own.get("free", []) + rules["free"]}


def keys_of(table: pd.DataFrame, rules: Mapping[str, Any]) -> list[str]:
    text = [name for name in table if name not in rules["free"] and not _is_number(table[name])]
    return [name for name in rules.get("keys", text) if name in table]


def _reversed(
    expected: pd.DataFrame, actual: pd.DataFrame, rules: Mapping[str, Any], claims: Sequence[Claim]
) -> Iterator[dict[str, Any]]:
    if set(expected) != set(actual):
        return  # It differs already.
    keys = keys_of(expected, rules)
    for claim in [*claims, *tested_claims(expected, keys)]:
        yield from reversals(expected, actual, keys, claim)


def differences(
    expected: pd.DataFrame, actual: pd.DataFrame, rules: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    for column in expected.columns.symmetric_difference(actual.columns):
        yield {"column": column, "verdict": "differs"}
    names = [name for name in expected if name in actual and name not in rules["free"]]
    keys = keys_of(expected[names], rules)
    order = rules.get("repeats_by", [])
    expected, actual = (_keyed(each.sort_values(order), keys) for each in (expected, actual))
    unmatched = expected.index.symmetric_difference(actual.index)
    if len(unmatched) > rules.get("rows_may_differ", 0) * len(expected):
        yield from ({"row": row, "verdict": "differs"} for row in unmatched)
    expected, actual = expected.align(actual, join="inner")
    bounds = {name for pair in rules.get("between", {}).values() for name in pair}
    for name in names:
        if name in bounds or name.endswith(("_se", "_sd")):
            continue
        a, b = expected[name], actual[name]
        tolerance, agree = pd.Series(np.nan, a.index), a == b
        if _is_number(a) and _is_number(b):
            tolerance = _tolerance(expected, actual, name, rules)
            agree = (circular_distance(a, b) if name in TIMES_OF_DAY else abs(a - b)) <= tolerance
        for row in a.index[~(agree | (a.isna() & b.isna()))]:
            values = {"reference": a[row], "run": b[row], "tolerance": tolerance[row]}
            yield {"row": row, "column": name, "verdict": "differs"} | values


def _tolerance(
    expected: pd.DataFrame, actual: pd.DataFrame, name: str, rules: Mapping[str, Any]
) -> pd.Series:
    """From the reference's spread and the run's, but a wild run cannot excuse itself."""
    spread = pd.Series(np.nan, expected.index)
    for ending, factor in (("_sd", STANDARD_DEVIATIONS), ("_se", STANDARD_ERRORS)):
        if name + ending in expected:
            theirs, ours = expected[name + ending], actual[name + ending]
            spread = factor * np.hypot(theirs, np.fmin(ours, 3 * theirs.max()))
    if name in rules.get("between", {}):
        low, high = rules["between"][name]
        theirs, ours = ((each[high] - each[low]) % DAY_H for each in (expected, actual))
        spread = np.fmax(theirs, np.fmin(ours, theirs.max()))
    size = 1 if name in TIMES_OF_DAY else abs(expected[name])
    usual = (spread + ROUNDING * size).fillna(WITHOUT_SPREAD * size)
    if name in rules.get("share", {}):
        usual = rules["share"][name] * abs(expected[name])
    return usual + rules.get("within", {}).get(name, 0)


def _is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "if"


def _keyed(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Rows that share their keys are told apart by their order."""
    names = pd.Series([", ".join(map(str, row)) for row in table[keys].to_numpy()], dtype=str)
    repeats = names.groupby(names).cumcount()
    return table.set_axis(names.where(repeats == 0, names + " #" + (repeats + 1).astype(str)))


def conclude(verdicts: pd.DataFrame) -> str:
    """A summary. Raises if the run does not agree; what it could not make is only named."""
    tables = verdicts.groupby("verdict").table.unique()
    agreed = f"{len(tables.get('agrees', []))} tables agree with the reference."
    others = [
        f"{kind.capitalize()}: {', '.join(tables[kind])}."
        for kind in tables.index.drop("agrees", errors="ignore")
    ]
    if {"differs", "reversed", "not in the reference"} & set(tables.index):
        raise CircakitError(" ".join([agreed, *others]))
    return " ".join([agreed, *others])
