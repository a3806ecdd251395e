"""What `planning` gives, and the words of its summary."""

from dataclasses import dataclass

import pandas as pd

from circakit.results import Result

# The headline names the smallest design with this much power.
ENOUGH_POWER = 0.8


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """The power of each design that was simulated. `results` is `plan`'s table."""

    results: pd.DataFrame
    sought: str  # What the power is to find: "rhythms" or "changes".
    fdr: float
    assumed: list[str]  # Sentences on what was simulated.

    @property
    def chosen_design(self) -> pd.Series:
        """The smallest design with enough power, or else the largest."""
        adequate = self.results[self.results.power >= ENOUGH_POWER]
        return self.results.iloc[-1] if adequate.empty else adequate.iloc[0]

    @property
    def headline(self) -> str:
        design = self.chosen_design
        enough = design.power >= ENOUGH_POWER
        caveat = "" if enough else f"; no design tried reaches {ENOUGH_POWER:.0%}"
        return (
            f"{design.replicates:.0f} at each time ({design.samples:.0f} samples) would find "
            f"{design.power:.0%} of the {self.sought} at q < {self.fdr:g}{caveat}."
        )

    @property
    def details(self) -> list[str]:
        return self.assumed
