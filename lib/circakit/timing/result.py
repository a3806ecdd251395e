"""The results of `clock`, `geo` and `train`."""

from dataclasses import dataclass

import pandas as pd

from circakit.files import PathLike
from circakit.results import Result
from circakit.stats.circular import DAY_H
from circakit.timing.trained import TrainedClock


@dataclass(frozen=True, eq=False, repr=False)
class TimeStamps(Result):
    """`results` has a row for each sample."""

    results: pd.DataFrame

    @property
    def headline(self) -> str:
        stamps = self.results
        tally = ", ".join(f"{n:,} {status}" for status, n in stamps.status.value_counts().items())
        return f"{stamps.time_h.count():,} of {len(stamps):,} rows have a time ({tally})."


@dataclass(frozen=True, eq=False, repr=False)
class Training(Result):
    """`results` has the held-out errors, and `predictions` each sample's held-out time."""

    results: pd.DataFrame
    predictions: pd.DataFrame
    model: TrainedClock
    left_out: str

    @property
    def headline(self) -> str:
        ours, ridge = self.results.error_h
        return (
            f"With each {self.left_out} left out, the clock is off by {ours:.2f} h on average, and "
            f"a ridge regression by {ridge:.2f} h. It uses {len(self.model.features):,} features."
        )

    @property
    def alerts(self) -> list[str]:
        guessing = self.results.error_h[0] > 0.8 * DAY_H / 4
        return ["That is little better than guessing, which is off by 6 h."] * bool(guessing)

    def save(self, path: PathLike) -> None:
        """Write the model, for `circakit.clock(table, model=path)`."""
        held_out = dict(zip(self.results.method, self.results.error_h, strict=True))
        self.model.save(
            path, {"samples": len(self.predictions), "left_out": self.left_out, "error_h": held_out}
        )
