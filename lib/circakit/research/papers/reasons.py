"""Why a published number was not reproduced.

Each reason is worked out from the run's tables, or is a known difference from the paper. A variant
is another reading of a paper than the one that we adopt (see biocycle/variants.py).
"""

from typing import Any

import numpy as np
import pandas as pd

# The columns of a table of variants. The first three name a published number.
CHANGE_COLUMNS = ["table", "case", "method", "variant", "change", "change_se"]
UNEXPLAINED = "unexplained"
# A gap of fewer standard errors than this may be chance.
CLEAR_GAP_SES = 2
# Many variants are tried on each number, so a variant's change must pass a stricter limit.
CLEAR_CHANGE_SES = 3
# A variant that loses nearly as many numbers as it gains has only moved the disagreement.
GAINS_PER_LOSS = 2


def within_tolerance(gap: Any, tolerance: Any) -> Any:
    """Say whether a gap, or each of a column of gaps, is no larger than its tolerance."""
    # Rounded, since 0.87 - 0.85 is a little over 0.02 in binary.
    return np.round(abs(gap), 9) <= tolerance


def variant_trials(numbers: pd.DataFrame, changes: pd.DataFrame) -> pd.DataFrame:
    """Pair each published number with each variant that moves our value of it.

    `number` is its index in `numbers`. `gained` and `lost` say whether the variant brings ours
    within the tolerance or out of it, and `all_gained` and `all_lost` are the variant's totals over
    the results alone. Those are predictions, since no setting was fitted to them.
    """
    changes = changes.astype({"change": float, "change_se": float})
    trials = numbers.dropna(subset="ours").reset_index(names="number").merge(changes)
    gap = trials.ours - trials.published
    agreed_before = within_tolerance(gap, trials.tolerance)
    agrees_after = within_tolerance(gap + trials.change, trials.tolerance)
    trials = trials.assign(gained=agrees_after & ~agreed_before, lost=agreed_before & ~agrees_after)
    predictions = trials[["gained", "lost"]].mul(trials.kind == "result", axis=0)
    totals = predictions.groupby(trials.variant).transform("sum")
    return trials.join(totals.add_prefix("all_"))


def reason_for_miss(number: pd.Series, trials: pd.DataFrame) -> str:
    """Give the first reason that holds for one row of the `numbers` behind `trials`."""
    variant = _best_closing_variant(number, trials)
    if variant is not None:
        return (
            f"Within reach: with {variant.variant}, ours moves by {variant.change:+.2g} "
            f"(SE {variant.change_se:.1g}). Of the numbers that nothing was fitted to, "
            f"that gains {variant.all_gained} and loses {variant.all_lost}."
        )
    gap = abs(number.ours - number.published)
    # The papers give no standard errors, so each is taken to equal ours.
    gap_se = np.sqrt(2) * number.spread
    if gap < CLEAR_GAP_SES * gap_se:
        return (
            f"Within chance: the gap is {gap / gap_se:.1f} standard errors, "
            "if the paper's number is as noisy as ours."
        )
    if pd.notna(number.other_data):
        return f"A known difference, not a tested cause: {number.other_data}"
    return UNEXPLAINED


def _best_closing_variant(number: pd.Series, trials: pd.DataFrame) -> pd.Series | None:
    """Find the variant with the largest net gain, among those that would reproduce this number.

    Some variant will close almost any one gap. So one counts only if, over all the results, it
    gains far more than it loses. Even then, it may not be what the authors did.
    """
    closing = trials[
        (trials.number == number.name)
        & trials.gained
        & (trials.change.abs() > CLEAR_CHANGE_SES * trials.change_se)
        & (trials.all_gained > GAINS_PER_LOSS * trials.all_lost)
    ]
    if closing.empty:
        return None
    return closing.iloc[(closing.all_gained - closing.all_lost).argmax()]
