"""A check of real results against clock genes whose peak times in the mouse are known."""

import pandas as pd

from circakit.stats.circular import circular_distance

KNOWN_PEAKS_H = {"Arntl": 22.0, "Nr1d1": 7.0, "Dbp": 10.0, "Per2": 14.0}


def known_genes(results: pd.DataFrame) -> pd.DataFrame:
    """Every row of `detect`'s results whose `symbol` is one of them, beside its known peak."""
    rows = results[results.symbol.isin(KNOWN_PEAKS_H)]
    known = rows.symbol.map(KNOWN_PEAKS_H)
    shown = rows[["symbol", "id", "q_value", "period_h", "peak_h", "peak_low_h", "peak_high_h"]]
    checked = shown.assign(known_peak_h=known, peak_error_h=circular_distance(rows.peak_h, known))
    return checked.sort_values("known_peak_h", kind="stable")
