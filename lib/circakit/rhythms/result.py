"""What the results of `detect`, `compare` and `pathways` have in common."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import format_names
from circakit.preprocess.scaling import ScaledValues
from circakit.results import Result
from circakit.rhythms.conditions import Condition
from circakit.rhythms.model.noise import NoiseSummary
from circakit.rhythms.model.nuisance import is_alias_of_cycle
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.qc.sample_times import NOT_CHECKED
from circakit.rhythms.qc.table import suspect_sample_warnings, suspects_verdict
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables.layout.identifiers import text_columns

DEFAULT_FDR = 0.05


class Curves(NamedTuple):
    """Each row's fitted curve in one condition: a cosine on a straight line. Each is (rows,)."""

    level: Array  # At hour 0 of the study's own time axis.
    slope: Array
    amplitude: Array
    period: Array
    peak: Array

    def at(self, row: int, times: Array) -> Array:
        """Evaluate one row's curve at these hours."""
        level, slope, amplitude, period, peak = (column[row] for column in self)
        return level + slope * times + amplitude * np.cos(2 * np.pi * (times - peak) / period)


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult(Result):
    """A table of results, with the time course that it came from."""

    results: pd.DataFrame  # The command's table.
    checks: pd.DataFrame  # A row for each sample: whether it fits its stated time.
    study: Study
    scaled: ScaledValues
    conditions: list[Condition]
    cycle: float
    fdr: float
    covariates: tuple[str, ...]  # The conditions' values are less these columns' effects.
    # The noise model that was fitted: by condition for `detect`, and by level for `compare`. A
    # baseline has none, and nor has `compare` with subjects, whose errors come from their scatter.
    noise: dict[str, NoiseSummary]

    @property
    def details(self) -> list[str]:
        return [*self.model_lines, *self.design_cautions, self.checks_line]

    @property
    def model_lines(self) -> list[str]:
        """What was done to the values, and the noise model that was fitted."""
        lines = [f"Values: {self.scaled.description}."]
        if self.covariates:
            lines.append(
                f"Adjusted for {format_names(self.covariates)}, as are the figures' points."
            )
        for name, noise in self.noise.items():
            where = f" in {name}" if len(self.noise) > 1 else ""
            lines.append(f"Noise model{where}: {noise}.")
        return lines

    @property
    def design_cautions(self) -> list[str]:
        """What these sampling times cannot tell from a rhythm."""
        lines = alias_warnings(self.conditions, self.cycle, orders=(2, 3))
        periods = PeriodRange(self.cycle, self.cycle)
        if not all(periods.can_tell_drift(condition.times) for condition in self.conditions):
            lines.append(
                f"The samples cover less than {self.cycle:g} h, so a steady rise or fall during "
                "the experiment would look like a rhythm."
            )
        return lines

    @property
    def alerts(self) -> list[str]:
        return list(suspect_sample_warnings(self.checks, self.cycle))

    @property
    def checks_line(self) -> str:
        """The sample checks, in a line."""
        checked = (self.checks.status != NOT_CHECKED).sum()
        if not checked:
            return "Sample checks: there are too few samples or rhythms to check the labels."
        return (
            f"Sample checks: {checked} of {len(self.checks)} samples could be checked. "
            f"{suspects_verdict(self.checks)}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class RhythmResult(StudyResult):
    """A table of each feature's rhythms or of their changes, with the fits that figures draw."""

    curves: list[Curves]  # For each condition.
    rhythmic: Array  # (conditions, features) Whether a rhythm was found.
    peaks: Array  # (conditions, features) In hours, modulo `cycle`.


def alias_warnings(conditions: list[Condition], cycle: float, orders: tuple[int, ...]) -> list[str]:
    """Say which of these fractions of the cycle the sampling times cannot tell from the cycle."""
    return [
        f"At these sampling times, a rhythm of {cycle / order:g} h cannot be told from one of "
        f"{cycle:g} h."
        for order in orders
        if any(is_alias_of_cycle(condition.times, cycle, order) for condition in conditions)
    ]


def with_text_columns(results: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Append the input's columns of text, such as gene symbols, to a table of results.

    `results` has the same number of rows for each feature, in the study's order.
    """
    text = study.features[text_columns(study)]
    text = text.rename(columns=lambda name: f"input.{name}" if name in results else name)
    features = results.index // (len(results) // len(text))
    return pd.concat([results, text.iloc[features].set_axis(results.index)], axis=1)
