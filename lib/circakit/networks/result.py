"""The result of `network`."""

from dataclasses import dataclass

import pandas as pd

from circakit.networks.learned.model import FEWEST_DAYS
from circakit.results import Result

SIMULATIONS_ALERT = (
    "Error rates are measured on simulated mRNA and luciferase, since no real network is known. "
    "An edge from a real recording is a hypothesis."
)
AFGC_ALERT = (
    "AFGC often mistakes an indirect link for a direct one, so far more of its calls can be false "
    "than the stated rate. The default method holds that rate."
)
TOO_SHORT_ALERT = (
    f"Calling a link needs {FEWEST_DAYS} days of recording, so the pairs are only ranked, by AFGC. "
    "For AFGC's calls, which are false more often than stated, choose the method 'afgc'."
)


@dataclass(frozen=True, eq=False, repr=False)
class Inference(Result):
    """An inferred network.

    `results` has a row for each ordered pair of cells, and `method` is the one that was used.
    """

    results: pd.DataFrame
    method: str
    fdr: float

    @property
    def too_short(self) -> bool:
        """Whether the recording was too short for calls, so that the pairs are only ranked."""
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
        return [
            f"{count:,} pairs were not tested ({status})." for status, count in untested.items()
        ]

    @property
    def alerts(self) -> list[str]:
        if self.method == "learned":
            return [SIMULATIONS_ALERT]
        return [TOO_SHORT_ALERT if self.too_short else AFGC_ALERT, SIMULATIONS_ALERT]
