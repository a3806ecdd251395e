"""What `period` does with a recording, as a list of steps."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from circakit.errors import InputError, option
from circakit.recordings.binning import FEWEST_BINS_PER_CYCLE
from circakit.recordings.conditions import plan_comparisons
from circakit.recordings.groups import compare_groups, half_life
from circakit.recordings.result import Periodicity
from circakit.recordings.traces import FEWEST_SIDE_CYCLES, TraceFits, fit_traces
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
    treatment: float | None,
    reference: str | None,
    within: str | None,
) -> Periodicity:
    """Find and measure each trace's rhythm within a `window` of hours, and compare the conditions.

    The study's features are the traces, and its samples the frames, as `load_recording` gives them.
    """
    # 1. Keep the frames in the window, and check that the options suit them and the sheet.
    study = _take_window(study, *window)
    _check_frames(study.times, period_range[0])
    if treatment is not None:
        _check_treatment(treatment, study.times, period_range)
    comparisons = plan_comparisons(study.features, reference, within)

    # 2. Test and fit the traces. One whose p-value is above the rate cannot be called.
    with threadpool_limits(1):  # On matrices this small, more threads only spin.
        fits = fit_traces(study.times, study.values, period_range, fdr, treatment)

    # 3. Call the rhythmic traces, at the false-discovery rate.
    calls = _tabulate_fits(fits, period_range, fdr, treated=treatment is not None)
    table = study.features[["id", "condition"]].join(calls)
    rhythms = [
        rhythm if status == "ok" else None
        for rhythm, status in zip(fits.rhythms, table.status, strict=True)
    ]

    # 4. Compare the traces of each condition with those of its reference.
    groups = compare_groups(table, comparisons)
    results = _add_sheet_columns(table, study.features)
    return Periodicity(results, groups, study, rhythms, period_range, treatment, comparisons)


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


def _check_treatment(treatment: float, times: Array, period_range: tuple[float, float]) -> None:
    needed = FEWEST_SIDE_CYCLES * np.sqrt(np.prod(period_range))
    if not times[0] + needed <= treatment <= times[-1] - needed:
        raise InputError(
            f"{option('treatment', f'{treatment:g}')} needs {needed:.3g} h of frames on each side, "
            f"but those analysed run from {times[0]:g} to {times[-1]:g} h. To analyse only what "
            f"follows a treatment, give {option('from_')} instead."
        )


def _tabulate_fits(
    fits: TraceFits, period_range: tuple[float, float], fdr: float, *, treated: bool
) -> pd.DataFrame:
    """Give each trace its q-value and status, and its estimates if the status is "ok"."""
    tested = ~np.isnan(fits.p_values)
    q = np.full(len(tested), np.nan)
    q[tested] = q_values(fits.p_values[tested])

    estimates = fits.estimates
    periods = estimates.period[:, 0]
    in_range = (period_range[0] <= periods) & (periods <= period_range[1])
    status = np.select(
        [~tested, q > fdr, in_range], ["too_short", "arrhythmic", "ok"], "out_of_range"
    )
    columns = {
        **_with_interval("period", "_h", estimates.period),
        **_with_interval("first_peak", "_h", estimates.first_peak),
        **_with_interval("amplitude", "", estimates.amplitude),
        # The high end of the damping is the low end of the half-life.
        **_with_interval("half_life", "_h", half_life(estimates.damping[:, [0, 2, 1]])),
        "damping_per_day": 24 * estimates.damping[:, 0],
        "amplitude_unit": np.where(fits.relative, "baseline", "signal"),
        **(
            _with_interval("period_before", "_h", estimates.period_before)
            if treated
            else {"reset_h": fits.resets_h}
        ),
        **_with_interval("phase_shift", "_h", estimates.phase_shift),
    }
    for name, values in columns.items():
        columns[name] = np.where(status == "ok", values, "" if name == "amplitude_unit" else np.nan)
    return pd.DataFrame({"status": status, "p_value": fits.p_values, "q_value": q, **columns})


def _with_interval(name: str, unit: str, values: Array) -> dict[str, Array]:
    """Name the three columns of `values`, as in period_h, period_low_h and period_high_h."""
    return {f"{name}{end}{unit}": values[:, i] for i, end in enumerate(["", "_low", "_high"])}


def _add_sheet_columns(table: pd.DataFrame, sheet: pd.DataFrame) -> pd.DataFrame:
    """Append the other columns of the sheet of wells, as numbers where they are numbers."""
    names = [name for name in sheet if name not in table and name != "well"]
    return table.join(pd.DataFrame({name: cells.infer_numbers(sheet[name]) for name in names}))
