"""What `period` does with a recording, as a list of steps."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from circakit.errors import InputError, option
from circakit.progress import track
from circakit.recordings.binning import FEWEST_BINS_PER_CYCLE
from circakit.recordings.conditions import order_conditions
from circakit.recordings.groups import compare_groups, half_life
from circakit.recordings.result import Periodicity
from circakit.recordings.trace import TraceFit, fit_trace
from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values
from circakit.study import Study
from circakit.tables import cells

FEWEST_FRAMES_PER_CYCLE = 2.5
# The time to fit a trace grows with the cube of its bins.
MOST_TRACE_BINS = 1000


def analyse_recording(
    study: Study,
    *,
    window: tuple[float, float],
    period_range: tuple[float, float],
    fdr: float,
    reference: str | None,
) -> Periodicity:
    """Find and measure each trace's rhythm within a `window` of hours, and compare the conditions.

    The study's features are the traces, and its samples the frames, as `load_recording` gives them.
    """
    shortest, longest = period_range
    # 1. Keep the frames in the window, and check that they could show the shortest period.
    study = _take_window(study, *window)
    times = study.times
    _check_frames(times, shortest)

    # 2. Test and fit each trace by itself. One whose p-value is above the rate cannot be called.
    with threadpool_limits(1):  # On matrices this small, more threads only spin.
        fits = [
            fit_trace(times, values, shortest, longest, largest_p=fdr)
            for values in track(study.values, "Traces")
        ]

    # 3. Call the rhythmic traces, at the false-discovery rate.
    table = study.features[["id", "condition"]].join(_tabulate_fits(fits, period_range, fdr))
    rhythms = [
        fit.rhythm if status == "ok" else None
        for fit, status in zip(fits, table.status, strict=True)
    ]

    # 4. Compare the rhythmic traces of each condition with those of the reference.
    groups = compare_groups(table, order_conditions(table.condition, reference))
    results = _add_sheet_columns(table, study.features)
    return Periodicity(results, groups, study, rhythms, period_range)


def _take_window(study: Study, start: float, end: float) -> Study:
    times = study.times
    in_window = (start <= times) & (times <= end)
    if not in_window.any():
        raise InputError(
            f"no frame lies from {start:g} to {end:g} h: "
            f"they run from {times[0]:g} to {times[-1]:g} h."
        )
    return study if in_window.all() else study.take(np.flatnonzero(in_window))


def _check_frames(times: Array, shortest: float) -> None:
    """Refuse frames that are too sparse or span too long, as minutes read as hours would be."""
    unit_hint = "If the times are not in hours, name their column time_min, time_s or time_days"
    interval = np.median(np.diff(times)) if len(times) > 1 else 0
    if interval > shortest / FEWEST_FRAMES_PER_CYCLE:
        raise InputError(
            f"there is a frame every {interval:g} h, too few for a period of {shortest:g} h. "
            f"{unit_hint}; or else raise the shortest period ({option('period')})."
        )
    span = np.ptp(times)
    longest_span = MOST_TRACE_BINS * shortest / FEWEST_BINS_PER_CYCLE
    if span > longest_span:
        raise InputError(
            f"the frames span {span:g} h, past the limit of {longest_span:g} h. "
            f"{unit_hint}; or else analyse a part ({option('to')})."
        )


def _tabulate_fits(
    fits: Sequence[TraceFit], period_range: tuple[float, float], fdr: float
) -> pd.DataFrame:
    """Give each trace its q-value and status, and its estimates if the status is "ok"."""
    p = np.array([fit.p_value for fit in fits])
    tested = ~np.isnan(p)
    q = np.full(len(fits), np.nan)
    q[tested] = q_values(p[tested])

    # (parameters, traces, 3): each estimate, and the low and high ends of its interval.
    estimates = np.full((4, len(fits), 3), np.nan)
    relative = np.zeros(len(fits), bool)
    for index, (_, rhythm) in enumerate(fits):
        if rhythm:
            estimates[:, index] = rhythm.period, rhythm.first_peak, rhythm.amplitude, rhythm.damping
            relative[index] = rhythm.relative

    shortest, longest = period_range
    periods = estimates[0, :, 0]
    in_range = (shortest <= periods) & (periods <= longest)
    status = np.select(
        [~tested, q > fdr, in_range], ["too_short", "arrhythmic", "ok"], "out_of_range"
    )
    estimates[:, status != "ok"] = np.nan

    period, first_peak, amplitude, damping = estimates
    table = pd.DataFrame({"status": status, "p_value": p, "q_value": q})
    table[["period_h", "period_low_h", "period_high_h"]] = period
    table[["first_peak_h", "first_peak_low_h", "first_peak_high_h"]] = first_peak
    table[["amplitude", "amplitude_low", "amplitude_high"]] = amplitude
    # The high end of the damping is the low end of the half-life.
    table[["half_life_h", "half_life_low_h", "half_life_high_h"]] = half_life(damping[:, [0, 2, 1]])
    table["damping_per_day"] = 24 * damping[:, 0]
    table["amplitude_unit"] = np.where(status == "ok", np.where(relative, "baseline", "signal"), "")
    return table


def _add_sheet_columns(table: pd.DataFrame, sheet: pd.DataFrame) -> pd.DataFrame:
    """Append the other columns of the sheet of wells, as numbers where they are numbers."""
    names = [name for name in sheet if name not in table and name != "well"]
    return table.join(pd.DataFrame({name: cells.infer_numbers(sheet[name]) for name in names}))
