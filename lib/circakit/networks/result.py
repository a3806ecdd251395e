"""The result of `network`."""

from dataclasses import dataclass

import pandas as pd

from circakit.networks.learned.model import FEWEST_DAYS
from circakit.results import Result

CAVEAT = (
    "Error rates are measured on simulated mRNA and luciferase, since no real network is known. "
    "An edge from a real recording is a hypothesis."
)
LOOSE_CALLS = (
    "AFGC's p-values are too small for indirect links, so far more of its calls can be false than "
    "the stated rate. The default method holds that rate."
)
TOO_SHORT = (
    f"Calls need {FEWEST_DAYS} days of recording. The pairs are ranked by AFGC, whose own calls "
    "are false more often than stated; to have them anyway, choose the method 'afgc'."
)


@dataclass(frozen=True, eq=False, repr=False)
class Inference(Result):
    """`results` has a row for each ordered pair of cells; `method` is the one that was used."""

    results: pd.DataFrame
    method: str
    fdr: float

    @property
    def too_short(self) -> bool:
        return bool((self.results.status == "too_short").any())

    @property
    def headline(self) -> str:
        among = f"among {self.results.source.nunique():,} cells"
        if self.too_short:
            return f"{self.method}: pairs ranked {among}; the recording is too short to call any."
        return (
            f"{self.method}: {self.results.called.sum():,} pairs called {among}, "
            f"at a false-discovery rate of {self.fdr:g}."
        )

    @property
    def details(self) -> list[str]:
        untested = self.results.status[self.results.score.isna()].value_counts()
        return [f"{count:,} pairs were not tested ({why})." for why, count in untested.items()]

    @property
    def alerts(self) -> list[str]:
        if self.method == "learned":
            return [CAVEAT]
        return [TOO_SHORT if self.too_short else LOOSE_CALLS, CAVEAT]
