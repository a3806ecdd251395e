"""The result of `period`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from circakit.errors import format_names, option
from circakit.recordings.estimates import Rhythm
from circakit.recordings.groups import half_life
from circakit.recordings.trace import TraceFit
from circakit.results import Result
from circakit.stats.multiple_testing import q_values
from circakit.study import Study

LISTED_CONDITIONS = 24


@dataclass(frozen=True, eq=False, repr=False)
class Periodicity(Result):
    """`results` has a row for each trace, and `groups` one for each condition, the reference first.

    `study` is the stretch that was analysed. Each trace that is `ok` has its fit in `rhythms`.
    """

    results: pd.DataFrame
    groups: pd.DataFrame
    study: Study
    rhythms: Sequence[Rhythm | None]
    period_range: tuple[float, float]

    @property
    def headline(self) -> str:
        periods = self.results.period_h.dropna()
        line = f"{len(periods):,} of {len(self.results):,} traces are rhythmic"
        if len(periods) == 1:
            return f"{line}, with a period of {periods.item():.2f} h."
        spread = f", with periods of {periods.min():.1f} to {periods.max():.1f} h"
        return f"{line}{spread if len(periods) else ''}."

    @property
    def details(self) -> list[str]:
        if not 1 < len(self.groups) <= LISTED_CONDITIONS:
            return []
        lines = []
        for row in self.groups.itertuples():
            line = f"{row.condition}: {row.rhythmic} of {row.traces} rhythmic"
            line += f", {row.period_h:.2f} h" if row.rhythmic else ""
            if not row.Index:
                line += " (the reference)"
            elif not np.isnan(row.p_value):
                line += (
                    f", a change of {row.period_change_h:+.2f} h ({row.period_change_low_h:+.2f} "
                    f"to {row.period_change_high_h:+.2f}; q = {row.q_value:.2g})"
                )
            lines.append(f"{line}.")
        return lines

    @property
    def alerts(self) -> list[str]:
        ids, status = self.results["id"], self.results.status
        shortest, longest = self.period_range
        reference = self.groups.iloc[0]
        found = {
            f"have a rhythm outside {shortest:g} to {longest:g} h; widen {option('period')}": ids[
                status == "out_of_range"
            ],
            "cover less than about two cycles, or have too few frames": ids[status == "too_short"],
            "have no baseline above zero, so their amplitudes are in the traces' own units": ids[
                self.results.amplitude_unit == "signal"
            ],
        }
        lines = [f"{format_names(names)} {what}." for what, names in found.items() if len(names)]
        if len(self.groups) > 1 and not reference.rhythmic:
            lines.append(
                f"The reference, {reference.condition!r}, has no rhythmic trace, so nothing is "
                f"compared. Choose another with {option('reference')}."
            )
        return lines


def tabulate_traces(
    fits: Sequence[TraceFit], periods: tuple[float, float], fdr: float
) -> pd.DataFrame:
    p = np.array([fit.p_value for fit in fits])
    q, tested = np.full(len(p), np.nan), ~np.isnan(p)
    q[tested] = q_values(p[tested])
    # Traces by period, first peak, amplitude and damping, by value, low and high.
    measures = np.array([f.rhythm[:4] if f.rhythm else np.full((4, 3), np.nan) for f in fits])
    within = (periods[0] <= measures[:, 0, 0]) & (measures[:, 0, 0] <= periods[1])
    status = np.select(
        [~tested, q > fdr, within], ["too_short", "arrhythmic", "ok"], "out_of_range"
    )
    measures[status != "ok"] = np.nan
    table = pd.DataFrame({"status": status, "p_value": p, "q_value": q})
    for name, unit, columns in (
        ("period", "_h", measures[:, 0]),
        ("first_peak", "_h", measures[:, 1]),
        ("amplitude", "", measures[:, 2]),
        ("half_life", "_h", half_life(measures[:, 3, [0, 2, 1]])),
    ):
        table[[f"{name}{unit}", f"{name}_low{unit}", f"{name}_high{unit}"]] = columns
    table["damping_per_day"] = 24 * measures[:, 3, 0]
    units = ["baseline" if fit.rhythm and fit.rhythm.relative else "signal" for fit in fits]
    table["amplitude_unit"] = np.where(status == "ok", units, "")
    return table
