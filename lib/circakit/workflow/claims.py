"""Whether a run bears out the orderings and bounds that its reference does (see claims.yaml)."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

# A lead that the reference's own t-test puts below this is a claim, in any table.
CLEAR_P = 0.01

Claim = Mapping[str, Any]


@cache
def listed_claims() -> dict[str, list[dict[str, Any]]]:
    return yaml.safe_load(Path(__file__).with_name("claims.yaml").read_bytes())


def stated_claims(table: str, *, demo: bool) -> list[Claim]:
    """One for each pair of sides that claims.yaml lists for this table."""
    return [
        claim | {"of": first, "against": second}
        for claim in listed_claims().get(table, [])
        if claim.get("demo", True) or not demo
        for first, second in product(_each(claim["of"]), _each(claim["against"]))
    ]


def tested_claims(expected: pd.DataFrame, keys: Sequence[str]) -> list[Claim]:
    """One for each row of the reference whose t-test finds a clear lead."""
    clear = expected[expected.t_test_p < CLEAR_P] if "t_test_p" in expected else expected[:0]
    return [
        {
            "of": row["best_network"],
            "against": row["best_baseline"],
            "where": {key: row[key] for key in keys},
        }
        for row in clear.to_dict("records")
    ]


def reversals(
    expected: pd.DataFrame, actual: pd.DataFrame, keys: Sequence[str], claim: Claim
) -> Iterator[dict[str, Any]]:
    """Where the reference has a lead that the run has lost, with the lead in each."""
    theirs = leads(expected, keys, claim)
    ours = leads(actual, keys, claim).reindex(theirs.index)
    name = f"{claim.get('value', '')} {claim['of']} less {claim['against']}".strip()
    for row in theirs.index[(theirs.abs() > claim.get("tie", 0)) & ~(theirs * ours > 0)]:
        values = {"reference": theirs[row], "run": ours[row]}
        yield {"row": row, "column": name, "verdict": "reversed"} | values


def leads(table: pd.DataFrame, keys: Sequence[str], claim: Claim) -> pd.Series:
    """The claim's first side less its second, in each row that it is about."""
    for column, wanted in claim.get("where", {}).items():
        table = table[table[column].isin(_each(wanted))]
    across = claim.get("across")
    rows = table[[key for key in keys if key != across]].to_numpy()
    table = table.set_axis(pd.Index([", ".join(map(str, row)) for row in rows], dtype=str))
    if across:
        table = table.pivot(columns=across, values=claim["value"])
    sides = table.reindex(columns=[claim["of"], claim["against"]])
    bound = not across and not isinstance(claim["against"], str)
    lead = sides.iloc[:, 0] - (claim["against"] if bound else sides.iloc[:, 1])
    if claim.get("on_average"):
        return pd.Series({"mean": np.mean(lead)})
    # Rows that share their keys, such as two probes of one gene, are held by their mean.
    return lead.groupby(level=0).mean()


def _each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
