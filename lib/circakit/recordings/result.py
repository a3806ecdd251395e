"""The result of `period`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from circakit.errors import format_names, option
from circakit.recordings.conditions import Comparisons
from circakit.recordings.traces import Rhythm
from circakit.results import Result
from circakit.study import Study

# With more conditions than this, the summary leaves them to the table of groups.
MOST_SUMMARISED_CONDITIONS = 24
# The summary and the report note a difference from the reference with such a p-value.
NOTED_P = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Periodicity(Result):
    """The rhythms of a recording.

    `results` has a row for each trace, and `groups` one for each condition, the reference first.
    `study` is the stretch that was analysed. `rhythms` has each trace's fit, or None unless its
    status is `ok`. `comparisons` says which traces make each row of `groups`, and its reference.
    """

    results: pd.DataFrame
    groups: pd.DataFrame
    study: Study
    rhythms: Sequence[Rhythm | None]
    period_range: tuple[float, float]
    treatment: float | None
    comparisons: Comparisons

    @property
    def headline(self) -> str:
        periods = self.results.period_h.dropna()
        count = f"{len(periods):,} of {len(self.results):,} traces are rhythmic"
        if periods.empty:
            return f"{count}."
        if len(periods) == 1:
            return f"{count}, with a period of {periods.item():.2f} h."
        return f"{count}, with periods of {periods.min():.1f} to {periods.max():.1f} h."

    @property
    def details(self) -> list[str]:
        if not 1 < len(self.groups) <= MOST_SUMMARISED_CONDITIONS:
            return []
        rows = zip(
            self.comparisons.labels,
            self.groups.itertuples(),
            self.comparisons.is_reference,
            strict=True,
        )
        return [_describe_group(label, group, is_reference=first) for label, group, first in rows]

    @property
    def alerts(self) -> list[str]:
        ids = self.results["id"]
        out_of_range = ids[self.results.status == "out_of_range"]
        too_short = ids[self.results.status == "too_short"]
        no_baseline = ids[self.results.amplitude_unit == "signal"]
        shortest, longest = self.period_range
        treated = self.treatment is not None
        resets = self.results.get("reset_h", pd.Series()).dropna()
        references = np.flatnonzero(self.comparisons.is_reference)

        alerts = []
        if len(out_of_range):
            alerts.append(
                f"The rhythm of {format_names(out_of_range)} has a period outside {shortest:g} to "
                f"{longest:g} h. To measure it, widen {option('period')}."
            )
        if len(too_short):
            alerts.append(
                f"Too short to test: {format_names(too_short)}. A trace needs about two cycles, "
                "and a dozen frames spread over them."
                + (" It needs over a cycle on each side of the treatment." if treated else "")
            )
        if len(no_baseline):
            alerts.append(
                f"There is no baseline above zero in {format_names(no_baseline)}, so the amplitude "
                "is in the units of the readings, and not a share of the baseline."
            )
        if len(resets):
            alerts.append(
                f"The phase steps at about {resets.median():.0f} h in "
                f"{format_names(ids[resets.index])}, and the period is fitted across the step. If "
                f"that was a treatment, give its hour with {option('treatment')}."
            )
        for row in references if len(self.groups) > len(references) else ():
            group = self.groups.iloc[row]
            if group.rhythmic < min(group.traces, 2):
                alerts.append(
                    f"The reference, {self.comparisons.labels[row]!r}, has "
                    f"{'only one' if group.rhythmic else 'no'} rhythmic trace, so no rhythm is "
                    f"compared with it. Choose another with {option('reference')}."
                )
        return alerts


def _describe_group(label: str, group: Any, *, is_reference: bool) -> str:
    """Sum up one row of `groups` in a line."""
    line = f"{label}: {group.rhythmic} of {group.traces} rhythmic"
    if group.rhythmic_p_value < NOTED_P:
        line += f" (unlike the reference; p = {group.rhythmic_p_value:.2g})"
    if group.rhythmic:
        line += f", {group.period_h:.2f} h"
    if is_reference:
        line += " (the reference)"
    if not np.isnan(group.p_value):
        line += (
            f", a change of {group.period_change_h:+.2f} h ({group.period_change_low_h:+.2f} "
            f"to {group.period_change_high_h:+.2f}; q = {group.q_value:.2g})"
        )
    if not np.isnan(group.phase_shift_p_value):
        line += (
            f", and a phase shift of {group.phase_shift_change_h:+.2f} h "
            f"({group.phase_shift_change_low_h:+.2f} to {group.phase_shift_change_high_h:+.2f}; "
            f"p = {group.phase_shift_p_value:.2g})"
        )
    return f"{line}."
