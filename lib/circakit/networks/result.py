"""The result of `network`."""

from dataclasses import dataclass

import pandas as pd

from circakit.results import Result

CAVEAT = (
    "The methods are validated on simulated mRNA only, and fail on simulated protein. "
    "An edge from a luminescence recording is a hypothesis."
)


@dataclass(frozen=True, eq=False, repr=False)
class Inference(Result):
    """`results` has a row for each ordered pair of cells; `method` is the one that was used."""

    results: pd.DataFrame
    method: str
    fdr: float

    @property
    def headline(self) -> str:
        return (
            f"{self.method}: {self.results.called.sum():,} pairs called among "
            f"{self.results.source.nunique():,} cells, at a false-discovery rate of {self.fdr:g}."
        )

    @property
    def details(self) -> list[str]:
        untested = self.results.status[self.results.status != "ok"].value_counts()
        return [f"{count:,} pairs were not tested ({why})." for why, count in untested.items()]

    @property
    def alerts(self) -> list[str]:
        return [CAVEAT]
