"""The reports of `detect` and `compare`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from circakit import plots
from circakit.reports.curves import curve_data
from circakit.reports.page import (
    CURVE_SCRIPTS,
    Page,
    VerdictLine,
    estimate_with_interval,
    move_to_front,
)
from circakit.rhythms.compare.effects import EQUIVALENT_SHIFT
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.result import RhythmResult

# The changes of at most this many conditions are written over a picked feature's drawing.
MOST_CONDITIONS_IN_VERDICT = 6


def detection_page(analysis: RhythmResult) -> Page:
    """Make the page of `detect`'s result."""
    results = analysis.results
    calls = np.where(analysis.rhythmic.T.ravel(), "rhythmic", "not rhythmic")
    table = results.assign(call=np.where(results.status == "ok", calls, "not tested"))
    if "call" in results:  # The user's table had a column of that name.
        table["input.call"] = results["call"]

    main_columns = ["call", "q_value", "amplitude", "peak_h", "period_h"]
    call_line = [("{}", "call"), (", q = {}", "q_value")]
    if len(analysis.conditions) > 1:
        main_columns.insert(0, "condition")
        call_line.insert(0, ("In {}: ", "condition"))
    verdict = [
        call_line,
        [("Amplitude {}", "amplitude"), (", period {} h", "period_h"), (" ({})", "period_note")],
        estimate_with_interval("Peak at {} h", "peak_h"),
    ]
    guide = (
        "Amplitude is half the swing. peak_h is the curve's peak nearest the middle of the sampled "
        f"span, modulo {analysis.cycle:g} h; its 90% interval is read clockwise."
    )
    return _study_page(
        analysis,
        heading="Rhythms",
        guide=guide,
        table=table,
        main_columns=main_columns,
        verdict=verdict,
        figures=_study_figures(analysis, tested="a rhythm"),
    )


def comparison_page(analysis: Comparison) -> Page:
    """Make the page of `compare`'s result."""
    reference, *others = analysis.compared
    main_columns = ["change", "change_detail", "q_value"]
    class_line = [("{}", "change"), (" ({})", "change_detail"), (", q = {}", "q_value")]
    if analysis.within:
        main_columns.insert(0, analysis.within)
        class_line.insert(0, ("In {}: ", analysis.within))
    if len(others) == 1:
        main_columns += ["peak_shift_h", "amplitude_change"]
        effect_lines = [
            estimate_with_interval("Amplitude change {}", "amplitude_change"),
            estimate_with_interval("Peak shift {} h", "peak_shift_h"),
            estimate_with_interval("Mesor change {}", "mesor_change"),
        ]
    else:
        main_columns += ["rhythmic_in", *(f"{condition}.change" for condition in others)]
        effect_lines = [
            _effect_line(condition) for condition in others[:MOST_CONDITIONS_IN_VERDICT]
        ]

    guide = (
        f"Changes are from {reference}, with 90% intervals; a positive peak shift is "
        f"later. A feature is gained, lost or changed only if q < {analysis.fdr:g}; it is gained "
        "or lost if a rhythm is found in just one of the two conditions. It is the same "
        "only if its intervals rule out a halving or doubling of amplitude and a shift of "
        f"{EQUIVALENT_SHIFT * analysis.cycle:.3g} h, whatever its baseline (mesor) does. Any other "
        "rhythm is undetermined, and is left out of the dial and the heat map."
    )
    return _study_page(
        analysis,
        heading="Changes of rhythm",
        guide=guide,
        table=analysis.results,
        main_columns=main_columns,
        verdict=[class_line, *effect_lines],
        figures=_change_figures(analysis) | _study_figures(analysis, tested="a change of rhythm"),
    )


def _effect_line(condition: str) -> VerdictLine:
    """State one of several conditions' changes from the reference, on one line."""
    name = condition.replace("{}", "{ }")  # Or the cell would be put inside the name.
    return [
        (name + ": {}", f"{condition}.change"),
        (" ({})", f"{condition}.change_detail"),
        (", amplitude change {}", f"{condition}.amplitude_change"),
        (", shift {} h", f"{condition}.peak_shift_h"),
    ]


def _change_figures(analysis: Comparison) -> dict[str, Figure]:
    changes = "How each rhythm changed. The cross is the change that they have in common."
    amplitudes = "Amplitude against amplitude. Features below the line have faded."
    peaks = "Peak against peak. Features that are rhythmic in both; those above the line are later."
    return {
        changes: plots.change_map(analysis),
        amplitudes: plots.amplitude_against_amplitude(analysis),
        peaks: plots.peak_against_peak(analysis),
    }


def _study_figures(analysis: RhythmResult, tested: str) -> dict[str, Figure]:
    """Draw the figures that both reports have. `tested` says what the p-values are of."""
    p_values = f"p-values of {tested}. Features without one make a flat floor."
    figures = {
        p_values: plots.p_value_histogram(analysis),
        "Peak times. How many rhythmic features peak at each hour.": plots.peak_dial(analysis),
        "Rhythmic features. Each cell is a mean of replicates.": plots.heat_map(analysis),
    }
    if analysis.checks.best_time_h.notna().any():
        caption = "Sample checks. Each sample's best time, judged by the other samples' rhythms."
        figures[caption] = plots.sample_fit(analysis)
    return figures


def _study_page(
    analysis: RhythmResult,
    *,
    heading: str,
    guide: str,
    table: pd.DataFrame,
    main_columns: Sequence[str],
    verdict: list[VerdictLine],
    figures: Mapping[str, Figure],
) -> Page:
    symbol_column = analysis.study.symbol_column
    return Page(
        heading=heading,
        summary=[analysis.headline, *analysis.details],
        figures=figures,
        table=move_to_front(table, ["id", symbol_column, *main_columns]),
        guide=guide,
        alerts=analysis.alerts,
        sort_by="p_value",
        series=curve_data(analysis, verdict, symbol_column),
        scripts=CURVE_SCRIPTS,
        extra_tables={"Sample checks": analysis.checks},
    )
