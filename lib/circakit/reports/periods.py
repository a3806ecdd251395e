"""The report of `period`."""

from math import ceil
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from circakit import plots
from circakit.recordings.result import NOTED_P, Periodicity
from circakit.reports.page import (
    WELL_SCRIPTS,
    KeyNumber,
    Page,
    estimate_with_interval,
    move_to_front,
    pack_numbers,
)

MOST_STORED_FRAMES = 400


def periods_page(result: Periodicity) -> Page:
    """Make the page of a recording's periods."""
    main_columns = ["id", "condition", "status", "period_h", "q_value", "first_peak_h", "amplitude"]
    if result.results.phase_shift_h.notna().any():
        main_columns.insert(4, "phase_shift_h")
    start = "at the trace's start" if result.treatment is None else "just after the treatment"
    return Page(
        heading="Periods",
        summary=[result.headline, *result.details],
        numbers=_key_numbers(result),
        figures=_figures(result),
        table=move_to_front(result.results, main_columns),
        guide=f"Intervals are 90%. The amplitude is that {start}, and halves in half_life_h; a "
        "rhythm that does not fade has none. A positive phase shift is a delay.",
        alerts=result.alerts,
        series=_trace_data(result),
        scripts=WELL_SCRIPTS,
        extra_tables={"Conditions": result.groups} if len(result.groups) > 1 else {},
    )


def _key_numbers(result: Periodicity) -> list[KeyNumber]:
    """Count the rhythmic traces, give their period, and count the conditions that differ."""
    table, groups = result.results, result.groups
    periods = table.period_h.dropna()
    numbers = [KeyNumber(f"{len(periods):,}", f"of {len(table):,} traces are rhythmic")]
    if len(periods):
        after = "" if result.treatment is None else " after the treatment"
        label = "is their median period" if len(periods) > 1 else "is its period"
        numbers.append(KeyNumber(f"{periods.median():.1f} h", label + after))
    for column, measure in {
        "q_value": "period (q",
        "phase_shift_p_value": "phase shift (p",
        "rhythmic_p_value": "share of rhythmic traces (p",
    }.items():
        tests = groups[column].dropna()
        n_differing = np.count_nonzero(tests < NOTED_P)
        # A loss of rhythm is rare, so it is a headline only where there is one.
        if n_differing or (len(tests) and column != "rhythmic_p_value"):
            label = f"of {len(tests):,} conditions changed in {measure} < {NOTED_P})"
            numbers.append(KeyNumber(f"{n_differing:,}", label))
    return numbers


def _figures(result: Periodicity) -> dict[str, Figure]:
    """Lead with the conditions if there is a comparison to see, and otherwise with the traces."""
    measures = "Periods" if result.treatment is None else "Periods and phase shifts"
    by_condition = (
        f"{measures} by condition. Each rhythmic trace, and each condition's mean with its 90% "
        "interval. In brackets, how many traces are rhythmic."
    )
    figures = [
        (by_condition, plots.periods_by_condition(result)),
        ("Traces and their fits. Each is on its own scale.", plots.plate(result)),
    ]
    has_comparison = len(result.groups) > 1 and result.groups.rhythmic.any()
    return dict(figures if has_comparison else reversed(figures))


def _trace_data(result: Periodicity) -> dict[str, Any]:
    """Gather what well.js draws: the readings, baselines and fits, each as (traces, frames)."""
    step = ceil(len(result.study.times) / MOST_STORED_FRAMES)
    times = result.study.times[::step]
    baselines = np.full((len(result.rhythms), len(times)), np.nan)
    fits = baselines.copy()
    for row, rhythm in enumerate(result.rhythms):
        if rhythm:
            # Outside the span that was fitted, the curves are not drawn.
            baselines[row] = np.interp(times, rhythm.times, rhythm.baseline, np.nan, np.nan)
            fits[row] = np.interp(times, rhythm.times, rhythm.fitted, np.nan, np.nan)
    shift = estimate_with_interval("Phase shift {} h", "phase_shift_h")
    if result.treatment is None:
        shift.append((", at {} h", "reset_h"))
    else:
        shift.append((", from a period of {} h", "period_before_h"))
    amplitude = estimate_with_interval("Amplitude {}", "amplitude")
    return {
        "times": times.tolist(),
        "readings": pack_numbers(result.study.values[:, ::step]),
        "baselines": pack_numbers(baselines),
        "fits": pack_numbers(fits),
        "unit": "Signal",
        "note": f"One reading in {step} is drawn." if step > 1 else "",
        "statements": [
            [("{}: ", "condition"), ("{}", "status"), (", q = {}", "q_value")],
            estimate_with_interval("Period {} h", "period_h"),
            estimate_with_interval("First peak at {} h", "first_peak_h"),
            [*amplitude, (", halving in {} h", "half_life_h")],
            shift,
        ],
    }
