"""The table of stamps that both kinds of clock give: a status, a time and an interval."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H

# The share of true times that the intervals are meant to hold.
TIME_COVERAGE = 0.9
# The margin of error of a time that could be any hour of the day.
UNINFORMED_MARGIN_H = TIME_COVERAGE * DAY_H / 2
# An interval of half the day or more cannot tell day from night.
WIDEST_MARGIN_H = DAY_H / 4


class TimeEstimates(NamedTuple):
    """A clock's answers. Each array has an entry for each sample."""

    time: Array  # In hours, from 0 to 24.
    reliable: Array
    margin: Array  # Half the width of the 90% interval, in hours.


def stamp_table(estimates: TimeEstimates, enough_genes: Array, genes_found: Array) -> pd.DataFrame:
    """Lay estimates out as `clock`'s table, without the samples' names."""
    time, reliable, margin = estimates
    return pd.DataFrame(
        {
            "status": np.select([~enough_genes, reliable], ["too_few_genes", "ok"], "uncertain"),
            "time_h": time,
            "low_h": (time - margin) % DAY_H,
            "high_h": (time + margin) % DAY_H,
            "genes_found": genes_found,
        }
    )


def mark_uncertain(stamps: pd.DataFrame, doubtful: Array) -> pd.DataFrame:
    """Call the `doubtful` samples uncertain and widen their intervals, if they have a time."""
    rows = doubtful & stamps.time_h.notna().to_numpy()
    return stamps.assign(
        status=stamps.status.mask(rows, "uncertain"),
        low_h=stamps.low_h.mask(rows, (stamps.time_h - UNINFORMED_MARGIN_H) % DAY_H),
        high_h=stamps.high_h.mask(rows, (stamps.time_h + UNINFORMED_MARGIN_H) % DAY_H),
    )
