"""The results of `clock`, `geo` and `train`."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from circakit.errors import format_names
from circakit.files import PathLike
from circakit.results import Result
from circakit.stats.circular import DAY_H
from circakit.timing.groups import USUAL_CLOCK
from circakit.timing.trained import TrainedClock

SPECIES_NOTES = {
    "mouse": "The samples were taken to be mouse. Times are ZT.",
    "human": "The samples were taken to be human solid tissue. Times are those on the wall clock "
    "of a person with ordinary hours.",
}


@dataclass(frozen=True, eq=False, repr=False)
class TimeStamps(Result):
    """`results` has a row for each sample, and `groups` one for each condition, if asked for.

    `design` then has each sample's `condition` and `stated_time_h`.
    """

    results: pd.DataFrame
    groups: pd.DataFrame | None = None
    design: pd.DataFrame | None = None

    @property
    def species(self) -> str | None:
        """None for a clock from `train`."""
        return self.results.attrs.get("species")

    @property
    def headline(self) -> str:
        stamps = self.results
        tally = ", ".join(f"{n:,} {status}" for status, n in stamps.status.value_counts().items())
        return f"{stamps.time_h.count():,} of {len(stamps):,} rows have a time ({tally})."

    @property
    def details(self) -> list[str]:
        species = SPECIES_NOTES.get(self.species or "")
        return [*filter(None, [species]), *self.verdicts]

    @property
    def verdicts(self) -> list[str]:
        """A line for each condition."""
        return [] if self.groups is None else list(map(_verdict_line, self.groups.itertuples()))

    @property
    def alerts(self) -> list[str]:
        if self.groups is None:
            return []
        broken = self.groups.condition[self.groups.verdict == "stopped"].tolist()
        names = format_names(broken) if any(broken) else "these samples"
        return [f"The times of {names} mean nothing, even where they are ok."] * bool(broken)


def _verdict_line(row: Any) -> str:
    name = row.condition or "All samples"
    if row.condition == row.compared_with:
        return f"{name}: {row.verdict}; the reference."
    parts = []
    if pd.notna(row.shift_h):
        parts.append(
            f"shift {row.shift_h:+.1f} h ({row.shift_low_h:+.1f} to {row.shift_high_h:+.1f})"
        )
    if pd.notna(row.strength):
        parts.append(
            f"strength {row.strength:.2f} ({row.strength_low:.2f} to {row.strength_high:.2f})"
        )
    against = "a usual clock" if row.compared_with == USUAL_CLOCK else row.compared_with
    measured = f"; against {against}, {' and '.join(parts)}" if parts else ""
    return f"{name}: {row.verdict}{measured}."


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
