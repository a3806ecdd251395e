"""What `comparison` gives, and the words of its summary."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from circakit.rhythms.compare.classes import CHANGE_CLASSES, FOLLOW_UP_P
from circakit.rhythms.result import RhythmResult
from circakit.stats.arrays import Array

# A smaller overall change is in the summary, but not in the headline.
NOTABLE_SHIFT_H = 0.5
NOTABLE_AMPLITUDE_CHANGE = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(RhythmResult):
    """The changes of rhythm between a study's conditions, with all that their figures need.

    `results` is `compare`'s table. `overall` has each later condition's common shift of phase and
    ratio of amplitude. A feature is `rhythmic` wherever `detect` would call it, whatever its class.
    """

    overall: pd.DataFrame
    compared: list[str]  # The conditions, reference first. `conditions` has them for each level.
    within: str | None  # The column of `results` that names the level.
    weights: Array  # Each row's weight in the q-values.

    @property
    def levels(self) -> list[tuple[str, pd.DataFrame]]:
        """Each level's name and its rows of `results`. Without `within`, the one name is empty."""
        if self.within is None:
            return [("", self.results)]
        return [(str(name), table) for name, table in self.results.groupby(self.within, sort=False)]

    @property
    def by_condition(self) -> pd.DataFrame:
        """A row for each condition, in each level: its rhythms, and its classes from the reference.

        `shared` counts the rhythms that the reference has too.
        """
        rows = []
        by_level = self.rhythmic.reshape(len(self.levels), len(self.compared), -1)
        for (level, table), rhythmic in zip(self.levels, by_level, strict=True):
            for index, name in enumerate(self.compared):
                row = {"level": level, "condition": name, "rhythmic": rhythmic[index].sum()}
                if index:
                    counts = table[self._change_column(name)].value_counts()
                    row["shared"] = (rhythmic[index] & rhythmic[0]).sum()
                    row |= {change: counts.get(change, 0) for change in CHANGE_CLASSES}
                rows.append(row)
        return pd.DataFrame(rows).astype(dict.fromkeys(["shared", *CHANGE_CLASSES], "Int64"))

    @property
    def headline(self) -> str:
        sentences = []
        for level, table in self.levels:
            start = f"In {level}, of" if level else "Of"
            tested = f"{start} {table.change.count():,} tested features"
            if len(self.compared) == 2:
                sentences.append(
                    f"{tested}, from {self.compared[0]}: {_tally(table.change.value_counts())}."
                )
            else:
                sentences.append(f"{tested}, {self._sharing_clause(level, table)}.")
            n_mesors = (table.mesor_q_value < self.fdr).sum()
            sentences.append(f"The mesor changes in {n_mesors:,}.")
        if self.within:
            _, table = self.levels[0]  # Every level has the same test of the interaction.
            n_interactions = (table.interaction_q_value < self.fdr).sum()
            sentences.append(f"The change depends on {self.within} for {n_interactions:,} of them.")
        elif len(self.compared) == 2 and (notable := _notable_changes(self.overall.iloc[0])):
            sentences.append(f"Overall, {' and '.join(notable)}.")
        return " ".join(sentences)

    @property
    def details(self) -> list[str]:
        lines = [*self.condition_lines, *self.overall_lines, *self._period_lines()]
        return [*lines, *super().details]

    @property
    def condition_lines(self) -> list[str]:
        """With three conditions or more, a line on each one's classes from the reference."""
        if len(self.compared) == 2:
            return []
        reference, lines = self.compared[0], []
        for row in self.by_condition.dropna().to_dict("records"):
            where = f" in {row['level']}" if self.within else ""
            lines.append(
                f"{row['condition']}{where}: {row['rhythmic']:,} rhythmic, {row['shared']:,} of "
                f"them in {reference} too. From {reference}: {_tally(row)}."
            )
        return lines

    @property
    def overall_lines(self) -> list[str]:
        """A line on each later condition's common change of phase and amplitude."""
        return list(self._describe_overall())

    def _change_column(self, condition: str) -> str:
        return "change" if len(self.compared) == 2 else f"{condition}.change"

    def _sharing_clause(self, level: str, table: pd.DataFrame) -> str:
        """Count the rhythms of each of three conditions or more, and those that are shared."""
        rows = self.by_condition.groupby("level").get_group(level)
        tallies = [f"{row.rhythmic:,} in {row.condition}" for row in rows.itertuples()]
        in_all = (table.rhythmic_in == len(self.compared)).sum()
        return (
            f"{(table.q_value < self.fdr).sum():,} differ in rhythm between the conditions. "
            f"Rhythmic: {'; '.join(tallies)}; {in_all:,} in all {len(self.compared)}"
        )

    def _describe_overall(self) -> Iterator[str]:
        reference = self.compared[0]
        for _, row in self.overall.dropna().iterrows():
            where = f" in {row[self.within]}" if self.within else ""
            low, high = row.peak_shift_low_h, row.peak_shift_high_h
            if high - low < 0.999 * self.cycle:
                shift = _describe_shift(row.peak_shift_h)
                phase = f"peaks {shift} than {reference} (90% interval {low:+.1f} to {high:+.1f} h)"
            else:
                phase = f"has no phase that can be set against {reference}'s"
            yield (
                f"Over {row.features:,} rhythmic features{where}, {row.condition} {phase}, with "
                f"{row.amplitude_ratio:.2f} times the amplitude ({row.amplitude_ratio_low:.2f} to "
                f"{row.amplitude_ratio_high:.2f})."
            )

    def _period_lines(self) -> Iterator[str]:
        results = self.results
        if "period_p_value" not in results:
            return
        changed = (results.period_p_value < FOLLOW_UP_P) & (results.q_value < self.fdr)
        if changed.any():
            yield (
                f"The period changes in {changed.sum():,} of the rows. Their amplitudes and peaks "
                f"are at each condition's own period; the overall change is at {self.cycle:g} h."
            )


def _tally(counts: Any) -> str:
    """List the number in each class, from a mapping that may lack some."""
    return ", ".join(f"{counts.get(name, 0):,} {name}" for name in CHANGE_CLASSES)


def _describe_shift(hours: float) -> str:
    return f"{abs(hours):.1f} h {'later' if hours > 0 else 'earlier'}"


def _notable_changes(overall: pd.Series) -> list[str]:
    """Describe the overall changes that are both significant and large enough to matter."""
    phrases = []
    shifted = overall.peak_shift_low_h > 0 or overall.peak_shift_high_h < 0
    if shifted and abs(overall.peak_shift_h) >= NOTABLE_SHIFT_H:
        phrases.append(f"peaks are {_describe_shift(overall.peak_shift_h)}")
    resized = overall.amplitude_ratio_low > 1 or overall.amplitude_ratio_high < 1
    if resized and abs(overall.amplitude_ratio - 1) >= NOTABLE_AMPLITUDE_CHANGE:
        phrases.append(f"amplitudes are {overall.amplitude_ratio:.2f} times as large")
    return phrases
