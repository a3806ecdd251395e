"""The results of `clock`, `geo` and `train`."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from circakit.errors import format_names, option
from circakit.files import PathLike
from circakit.results import Result
from circakit.stats.circular import DAY_H
from circakit.timing.trained.model import TrainedClock

# What a condition is compared with where there is no reference.
USUAL_CLOCK = "usual clock"
STRENGTH_NOTE = (
    "Strength is the size of the clock genes' rhythm, in logs, over that of the clock it is "
    "compared with: 1 is the same, 0.5 is half, and 0 is no rhythm."
)
SPECIES_NOTES = {
    "mouse": "The samples were taken to be mouse. Times are ZT.",
    "human": "The samples were taken to be human solid tissue. Times are those on the wall clock "
    "of a person with ordinary hours.",
}
BIOCLOCK_NOTE = (
    "The times are BIO_CLOCK's, as published. It calls a sample ok whether or not its clock runs."
)
# The mean error of a time that is drawn at random.
GUESSING_ERROR_H = DAY_H / 4


@dataclass(frozen=True, eq=False, repr=False)
class TimeStamps(Result):
    """The estimated times of day of a set of samples.

    `results` has a row for each sample. If verdicts were asked for, `groups` has a row for each
    condition, and `design` has each sample's `condition` and `stated_time_h`.
    """

    results: pd.DataFrame
    groups: pd.DataFrame | None = None
    design: pd.DataFrame | None = None

    @property
    def species(self) -> str | None:
        """The species that the samples were read as, or None for a clock from `train`."""
        return self.results.attrs.get("species")

    @property
    def by_bioclock(self) -> bool:
        """Whether the times are BIO_CLOCK's, which have no intervals."""
        return self.results.attrs.get("method") == "bioclock"

    @property
    def headline(self) -> str:
        stamps = self.results
        tally = ", ".join(f"{n:,} {status}" for status, n in stamps.status.value_counts().items())
        line = f"{stamps.time_h.count():,} of {len(stamps):,} rows have a time ({tally})."
        if (stamps.status == "empty_table").any():
            line += (
                " An empty_table has no values in GEO's matrix, as for all sequencing: give "
                f"{option('counts')} or {option('archs4')}."
            )
        return line

    @property
    def details(self) -> list[str]:
        lines = [SPECIES_NOTES[self.species]] if self.species in SPECIES_NOTES else []
        if self.by_bioclock:
            lines.append(BIOCLOCK_NOTE)
        lines += self.verdicts
        if self.groups is not None and self.groups.strength.notna().any():
            lines.append(STRENGTH_NOTE)
        reasons = self.results.reason[self.results.status == "uncertain"].value_counts()
        return [*lines, *(f"{count:,} uncertain: {reason}." for reason, count in reasons.items())]

    @property
    def verdicts(self) -> list[str]:
        """A sentence on each condition's clock."""
        if self.groups is None:
            return []
        return [_describe_verdict(row) for row in self.groups.itertuples()]

    @property
    def alerts(self) -> list[str]:
        if self.groups is None:
            return []
        alerts = []
        for verdict in ("stopped", "damped"):
            if conditions := self.groups.condition[self.groups.verdict == verdict].tolist():
                # The one condition of a study that names none is "".
                names = format_names(conditions) if any(conditions) else "these samples"
                alerts.append(
                    f"Do not use the times of {names}, even where they are ok: the clock is "
                    f"{verdict}."
                )
        return alerts


def earlier_or_later(shift_h: float) -> str:
    """Word a shift. A clock that is ahead, whose shift is positive, does everything earlier."""
    return f"{abs(shift_h):.1f} h {'earlier' if shift_h > 0 else 'later'}"


def _describe_verdict(row: Any) -> str:
    name = row.condition or "All samples"
    if row.condition == row.compared_with:
        return f"{name}: {row.verdict}; the reference."
    measures = []
    if pd.notna(row.shift_h):
        shift, low, high = map(earlier_or_later, (row.shift_h, row.shift_low_h, row.shift_high_h))
        measures.append(f"{shift} ({low} to {high})")
    if pd.notna(row.strength):
        measures.append(
            f"strength {row.strength:.2f} ({row.strength_low:.2f} to {row.strength_high:.2f})"
        )
    if not measures:
        return f"{name}: {row.verdict}."
    against = "a usual clock" if row.compared_with == USUAL_CLOCK else row.compared_with
    return f"{name}: {row.verdict}; against {against}, {' and '.join(measures)}."


@dataclass(frozen=True, eq=False, repr=False)
class Training(Result):
    """A trained clock, and how well it did on samples that it had not seen.

    `results` has the held-out errors, and `predictions` each sample's held-out time. `left_out`
    names what was held out at a time, such as "donor".
    """

    results: pd.DataFrame
    predictions: pd.DataFrame
    model: TrainedClock
    left_out: str

    @property
    def headline(self) -> str:
        clock_error, ridge_error = self.results.error_h
        return (
            f"With each {self.left_out} left out, the clock is off by {clock_error:.2f} h on "
            f"average, and a ridge regression by {ridge_error:.2f} h. It uses "
            f"{len(self.model.features):,} features."
        )

    @property
    def alerts(self) -> list[str]:
        if self.results.error_h[0] > 0.8 * GUESSING_ERROR_H:
            return [f"That is little better than guessing, which is off by {GUESSING_ERROR_H:g} h."]
        return []

    def save(self, path: PathLike) -> None:
        """Write the model, for `circakit.clock(table, model=path)`."""
        errors = dict(zip(self.results.method, self.results.error_h, strict=True))
        made_by = {"samples": len(self.predictions), "left_out": self.left_out, "error_h": errors}
        self.model.save(path, made_by)
