"""The result of `clock` and `geo`."""

from dataclasses import dataclass

import pandas as pd

from circakit.results import Result


@dataclass(frozen=True, eq=False, repr=False)
class TimeStamps(Result):
    """`results` has a row for each sample."""

    results: pd.DataFrame

    @property
    def headline(self) -> str:
        stamps = self.results
        tally = ", ".join(f"{n:,} {status}" for status, n in stamps.status.value_counts().items())
        return f"{stamps.time_h.count():,} of {len(stamps):,} rows have a time ({tally})."
