"""Our times against those that GEO's records state."""

from collections.abc import Iterable

import pandas as pd

from circakit.stats.circular import DAY_H, circular_distance


def agreement(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """A row for each series. A SuperSeries repeats samples, so the total counts each GSM once."""
    stated = pd.concat([part.dropna(subset=["time_h", "stated_time_h"]) for part in parts])
    stated = stated.astype(dict.fromkeys(["time_h", "low_h", "high_h", "stated_time_h"], float))
    stated["error_h"] = circular_distance(stated.time_h, stated.stated_time_h)
    stated["covered"] = (stated.stated_time_h - stated.low_h) % DAY_H <= (
        stated.high_h - stated.low_h
    ) % DAY_H
    groups = [*stated.groupby("series"), ("all", stated.drop_duplicates("sample"))]
    return pd.DataFrame(
        {
            "series": name,
            "samples_with_stated_time": len(own),
            "share_ok": (own.status == "ok").mean(),
            "error_h": own.error_h.mean(),
            "error_h_se": own.error_h.sem(),
            "coverage": own.covered.mean(),
        }
        for name, own in groups
    )
