"""Why a published number is missed. Each reason is worked out from the run, or is a known fact."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

# The columns of a table of variants. The first three name a published number.
CHANGE_COLUMNS = ["table", "case", "method", "variant", "change", "change_se"]
UNEXPLAINED = "unexplained"
# In standard errors. Many variants are tried on a number, so a change must be the clearer.
CLEAR_CHANGE, CLEAR_GAP = 3, 2
# A variant that loses nearly as many numbers as it gains has only moved the disagreement.
GAINS_PER_LOSS = 2


def within(gap: Any, tolerance: Any) -> Any:
    """Rounded, since 0.87 less 0.85 is a little over 0.02 in binary."""
    return np.round(abs(gap), 9) <= tolerance


def variant_trials(numbers: pd.DataFrame, changes: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A row for each number that a variant moves, saying if that gains or loses its agreement."""
    moves = pd.concat(changes) if changes else pd.DataFrame(columns=CHANGE_COLUMNS)
    moves = moves.astype({"change": float, "change_se": float})
    trials = numbers.dropna(subset="ours").reset_index(names="number").merge(moves)
    gap = trials.ours - trials.published
    before, after = within(gap, trials.tolerance), within(gap + trials.change, trials.tolerance)
    trials = trials.assign(gained=after & ~before, lost=before & ~after)
    totals = trials.groupby("variant")[["gained", "lost"]].transform("sum")
    return trials.join(totals.add_prefix("all_"))


def reason(number: pd.Series, trials: pd.DataFrame) -> str:
    """The first reason that holds for this row of `numbers`.

    Some variant will close almost any one gap. So one counts only if, over all the published
    numbers, it gains far more than it loses. It is then enough, but may not be the authors'.
    """
    closing = trials[
        (trials.number == number.name)
        & trials.gained
        & (trials.change.abs() > CLEAR_CHANGE * trials.change_se)
        & (trials.all_gained > GAINS_PER_LOSS * trials.all_lost)
    ]
    if len(closing):
        best = closing.iloc[(closing.all_gained - closing.all_lost).argmax()]
        return (
            f"Within reach: with {best.variant}, ours moves by {best.change:+.2g} "
            f"(SE {best.change_se:.1g}). "
            f"Of all published numbers, that gains {best.all_gained} and loses {best.all_lost}."
        )
    # The papers give no errors, so each is taken to equal ours.
    error = np.sqrt(2) * number.spread
    if (gap := abs(number.ours - number.published)) < CLEAR_GAP * error:
        return (
            f"Within chance: the gap is {gap / error:.1f} standard errors, "
            "if the paper's number is as noisy as ours."
        )
    if pd.notna(number.other_data):
        return f"A known difference, not a tested cause: {number.other_data}"
    if number.kind == "verdict" and pd.notna(number.other_rival):
        return (
            "A known difference, not a tested cause: "
            f"our test is against {number.other_rival}, which the paper lacks."
        )
    return UNEXPLAINED
