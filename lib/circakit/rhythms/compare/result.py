"""What `comparison` gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from circakit.rhythms.compare.changes import OWN_PERIOD_P
from circakit.rhythms.compare.classes import CLASSES
from circakit.rhythms.result import RhythmResult
from circakit.stats.arrays import Array

# A smaller overall change is in the summary, but not in the headline.
NOTABLE_H, NOTABLE_SHARE = 0.5, 0.1


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(RhythmResult):
    """`overall` has each later condition's common shift of phase and ratio of amplitude.

    A feature is `rhythmic` only where its class says so, which `undetermined` does not.
    """

    overall: pd.DataFrame
    compared: list[str]  # The conditions, reference first. `conditions` has them for each level.
    within: str | None  # The column of `results` that names the level.
    weights: Array  # Each row's, in its q-value.

    @property
    def levels(self) -> list[tuple[str, pd.DataFrame]]:
        if self.within is None:
            return [("", self.results)]
        return [(str(level), own) for level, own in self.results.groupby(self.within, sort=False)]

    @property
    def headline(self) -> str:
        lines = []
        for level, own in self.levels:
            counts = own.change.value_counts()
            tally = ", ".join(f"{counts.get(name, 0):,} {name}" for name in CLASSES)
            start = f"In {level}, of" if level else "Of"
            lines.append(
                f"{start} {counts.sum():,} tested features, from {self.compared[0]}: {tally}."
            )
        if self.within:
            differing = (self.levels[0][1].interaction_q_value < self.fdr).sum()
            lines.append(f"The change depends on {self.within} for {differing:,}.")
        elif len(self.compared) == 2:
            lines += _evident(self.overall.iloc[0])
        return " ".join(lines)

    @property
    def details(self) -> list[str]:
        return [*self._overall_lines(), *self._period_lines(), *super().details]

    def _overall_lines(self) -> Iterator[str]:
        for _, row in self.overall.dropna().iterrows():
            where = f" in {row[self.within]}" if self.within else ""
            low, high, reference = row.peak_shift_low_h, row.peak_shift_high_h, self.compared[0]
            phase = (
                f"peaks {_shift(row)} than {reference} (90% interval {low:+.1f} to {high:+.1f} h)"
                if high - low < 0.999 * self.cycle
                else f"has no phase that can be set against {reference}'s"
            )
            yield (
                f"Over {row.features:,} rhythmic features{where}, {row.condition} {phase}, with "
                f"{row.amplitude_ratio:.2f} times the amplitude ({row.amplitude_ratio_low:.2f} to "
                f"{row.amplitude_ratio_high:.2f})."
            )

    def _period_lines(self) -> Iterator[str]:
        results = self.results
        if "period_p_value" in results:
            count = ((results.period_p_value < OWN_PERIOD_P) & (results.q_value < self.fdr)).sum()
            if count:
                yield (
                    f"The period changes in {count:,} of the rows. Their amplitudes and peaks are "
                    "at each condition's own period; the overall change is at the stated one."
                )


def _shift(row: Any) -> str:
    return f"{abs(row.peak_shift_h):.1f} h {'later' if row.peak_shift_h > 0 else 'earlier'}"


def _evident(row: Any) -> list[str]:
    """The overall changes that are large enough to matter, and whose intervals leave out none."""
    found, low, high = [], row.amplitude_ratio_low, row.amplitude_ratio_high
    if row.peak_shift_low_h * row.peak_shift_high_h > 0 and abs(row.peak_shift_h) >= NOTABLE_H:
        found.append(f"peaks are {_shift(row)}")
    if (low > 1 or high < 1) and abs(row.amplitude_ratio - 1) >= NOTABLE_SHARE:
        found.append(f"amplitudes are {row.amplitude_ratio:.2f} times as large")
    return [f"Overall, {' and '.join(found)}."] if found else []
