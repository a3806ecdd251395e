"""Do the times that `geo` predicts agree with those that GEO's records state?

The data are `geo`'s results on any series. Only the samples that have both times count.
"""

from collections.abc import Iterable

import pandas as pd

from circakit.stats.circular import DAY_H, circular_distance


def stated_time_table(results: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Tabulate the mean error and the intervals' coverage: a row for each series, then "all"."""
    samples = pd.concat([table.dropna(subset=["time_h", "stated_time_h"]) for table in results])
    samples = samples.astype(dict.fromkeys(["time_h", "low_h", "high_h", "stated_time_h"], float))
    samples["error_h"] = circular_distance(samples.time_h, samples.stated_time_h)
    # An interval may wrap around midnight, so measure forwards from its start.
    width = (samples.high_h - samples.low_h) % DAY_H
    samples["covered"] = (samples.stated_time_h - samples.low_h) % DAY_H <= width
    # A SuperSeries repeats the samples of other series, so the total counts each sample once.
    groups = [*samples.groupby("series"), ("all", samples.drop_duplicates("sample"))]
    return pd.DataFrame(
        {
            "series": name,
            "samples_with_stated_time": len(series),
            "share_ok": (series.status == "ok").mean(),
            "error_h": series.error_h.mean(),
            "error_h_se": series.error_h.sem(),
            "coverage": series.covered.mean(),
        }
        for name, series in groups
    )
