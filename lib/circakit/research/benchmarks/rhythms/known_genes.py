"""Does `detect` put the peaks of clock genes where they are known to be in mouse liver?"""

import pandas as pd

from circakit.stats.circular import circular_distance

KNOWN_PEAKS_H = {"Arntl": 22.0, "Nr1d1": 7.0, "Dbp": 10.0, "Per2": 14.0}


def known_gene_table(results: pd.DataFrame) -> pd.DataFrame:
    """Keep each row of `detect`'s results whose `symbol` is such a gene, beside its known peak."""
    rows = results[results.symbol.isin(KNOWN_PEAKS_H)]
    known_peaks = rows.symbol.map(KNOWN_PEAKS_H)
    table = rows[["symbol", "id", "q_value", "period_h", "peak_h", "peak_low_h", "peak_high_h"]]
    table = table.assign(
        known_peak_h=known_peaks, peak_error_h=circular_distance(rows.peak_h, known_peaks)
    )
    return table.sort_values("known_peak_h", kind="stable")
