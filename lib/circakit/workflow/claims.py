"""Whether a run bears out the orderings and bounds that its reference does.

A claim sets one side (`of`) against another (`against`); claims.yaml explains its keys. Its lead is
the first side less the second, and it is reversed where the run's lead loses the reference's sign.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

# A lead that the reference's own t-test puts below this is a claim, in any table.
CLEAR_LEAD_P = 0.01

Claim = Mapping[str, Any]


@cache
def listed_claims() -> dict[str, list[dict[str, Any]]]:
    """Read claims.yaml, which has a list of claims for each table."""
    return yaml.safe_load(Path(__file__).with_name("claims.yaml").read_bytes())


def stated_claims(table: str, *, demo: bool) -> list[Claim]:
    """Make one claim for each pair of sides that claims.yaml lists for this table."""
    claims: list[Claim] = []
    for claim in listed_claims().get(table, []):
        if demo and not claim.get("demo", True):
            continue
        for first, second in product(_as_list(claim["of"]), _as_list(claim["against"])):
            claims.append(claim | {"of": first, "against": second})
    return claims


def t_test_claims(reference: pd.DataFrame, keys: Sequence[str]) -> list[Claim]:
    """Make one claim for each row of the reference whose t-test finds a clear lead."""
    if not {"best_network", "best_baseline", "t_test_p"} <= set(reference):
        return []
    return [
        {
            "of": row["best_network"],
            "against": row["best_baseline"],
            "where": {key: row[key] for key in keys},
        }
        for row in reference[reference.t_test_p < CLEAR_LEAD_P].to_dict("records")
    ]


def find_reversals(
    reference: pd.DataFrame, run: pd.DataFrame, keys: Sequence[str], claim: Claim
) -> Iterator[dict[str, Any]]:
    """Give a verdict for each row where the reference has a lead that the run has lost."""
    reference_leads = _leads(reference, keys, claim)
    run_leads = _leads(run, keys, claim).reindex(reference_leads.index)
    is_clear = reference_leads.abs() > claim.get("tie", 0)
    keeps_sign = reference_leads * run_leads > 0
    name = f"{claim.get('value', '')} {claim['of']} less {claim['against']}".strip()
    for row in reference_leads.index[is_clear & ~keeps_sign]:
        yield {
            "row": row,
            "column": name,
            "verdict": "reversed",
            "reference": reference_leads[row],
            "run": run_leads[row],
        }


def row_labels(table: pd.DataFrame, keys: Sequence[str]) -> list[str]:
    """Label each row by its entries in the key columns."""
    return [", ".join(map(str, row)) for row in table[list(keys)].to_numpy()]


def _leads(table: pd.DataFrame, keys: Sequence[str], claim: Claim) -> pd.Series:
    """Subtract the claim's second side from its first, in each row that it is about."""
    for column, wanted in claim.get("where", {}).items():
        table = table[table[column].isin(_as_list(wanted))]
    across = claim.get("across")
    labels = row_labels(table, [key for key in keys if key != across])
    table = table.set_axis(pd.Index(labels, dtype=str))
    if across:
        table = table.pivot(columns=across, values=claim["value"])
    sides = table.reindex(columns=[claim["of"], claim["against"]])
    against_number = not across and not isinstance(claim["against"], str)
    lead = sides.iloc[:, 0] - (claim["against"] if against_number else sides.iloc[:, 1])
    if claim.get("on_average"):
        return pd.Series({"mean": np.mean(lead)})
    # Rows that share their keys, such as two probes of one gene, are judged by their mean.
    return lead.groupby(level=0).mean()


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
