"""The results of `detect` and `compare`, with all that their figures need."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import some
from circakit.results import Result
from circakit.rhythms.checks import UNCHECKED
from circakit.rhythms.conditions import Condition, complaints
from circakit.rhythms.scaling import Scaled
from circakit.stats.arrays import Array
from circakit.study import Study

SIGNIFICANT = 0.05


class Curves(NamedTuple):
    """Each row's fitted cosine in one condition, on the study's own time axis."""

    level: Array
    slope: Array
    amplitude: Array
    period: Array
    peak: Array

    def at(self, row: int, times: Array) -> Array:
        level, slope, amplitude, period, peak = (column[row] for column in self)
        return level + slope * times + amplitude * np.cos(2 * np.pi * (times - peak) / period)


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Result):
    """`results` is the command's table, and `checks` has a row for each sample.

    `curves` and the rows of `rhythmic` (by feature) and `peaks` follow `conditions`.
    """

    results: pd.DataFrame
    checks: pd.DataFrame
    study: Study
    scaled: Scaled
    conditions: list[Condition]
    curves: list[Curves]
    rhythmic: Array
    peaks: Array
    cycle: float
    fdr: float
    covariates: tuple[str, ...]  # The conditions' values are less these columns' effects.

    @property
    def details(self) -> list[str]:
        checked, suspects = (self.checks.status != UNCHECKED).sum(), len(self.alerts)
        adjusted = f"Adjusted for {some(self.covariates, 12)}, as are the figures' points."
        return [
            f"Values: {self.scaled.account}.",
            *[adjusted] * bool(self.covariates),
            f"Sample checks: {checked} of {len(self.checks)} samples could be checked. Suspect: "
            + (f"{suspects}, still included in these results." if suspects else "none.")
            if checked
            else "Sample checks: there are too few samples or rhythms to check the labels.",
        ]

    @property
    def alerts(self) -> list[str]:
        return list(complaints(self.checks, self.cycle))


class Detection(Analysis):
    """What `detection` gives."""

    @property
    def headline(self) -> str:
        tallies = [
            f"{rhythmic.sum():,} of {(condition.status == 'ok').sum():,}"
            + f" in {condition.name}" * bool(len(self.conditions) > 1)
            for condition, rhythmic in zip(self.conditions, self.rhythmic, strict=True)
        ]
        return f"Rhythmic at q < {self.fdr:g}, of the features tested: {'; '.join(tallies)}."

    @property
    def details(self) -> list[str]:
        caution = "Comparing these lists overstates change: circakit compare tests it."
        return [caution] * (len(self.conditions) > 1) + super().details
