"""The reports of `detect` and `compare`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from circakit import plots
from circakit.reports.curves import curve_data
from circakit.reports.page import (
    CURVE_SCRIPTS,
    KeyNumber,
    Page,
    VerdictLine,
    estimate_with_interval,
    move_to_front,
)
from circakit.rhythms.compare.effects import EQUIVALENT_SHIFT
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.result import RhythmResult, StudyResult
from circakit.rhythms.sharing import shared_rhythms

# The changes of at most this many conditions are written over a picked feature's drawing.
MOST_CONDITIONS_IN_VERDICT = 6
# With more conditions, the report opens with their range, and not with a number for each.
MOST_COUNTED_CONDITIONS = 3
SHARED_CAPTION = (
    "Shared rhythms. How many features are rhythmic in just so many conditions, and the mean gap "
    "between two of a feature's peaks (median and quartiles). A weak rhythm is easily missed in a "
    "condition, so more are shared than are seen to be."
)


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
        f"span, modulo {analysis.cycle:g} h."
    )
    if results.peak_low_h.notna().any():
        guide += " Its 90% interval is read clockwise."
    counts = [
        (condition.name, rhythmic.sum(), (condition.status == "ok").sum())
        for condition, rhythmic in zip(analysis.conditions, analysis.rhythmic, strict=True)
    ]
    numbers = count_by_condition(counts, "features", analysis.fdr)
    numbers.append(KeyNumber(f"{len(analysis.checks):,}", "samples"))
    caption = "Rhythmic features. A row for each, in order of peak. Replicates are averaged."
    figures = {caption: plots.heat_map(analysis)}
    if len(analysis.conditions) > 2:
        figures[SHARED_CAPTION] = plots.shared_rhythms(analysis)
    return _study_page(
        analysis,
        heading="Rhythms",
        numbers=numbers,
        guide=guide,
        table=table,
        main_columns=main_columns,
        verdict=verdict,
        figures=figures | _study_figures(analysis, tested="a rhythm"),
        sections=study_sections(analysis),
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
        "rhythm is undetermined."
    )
    caption = (
        f"Rhythms by class of change. In the order of their peaks in {reference}. Those with no "
        "rhythm there follow, by the first condition that has it. Undetermined rhythms are shown "
        "neither to change nor to stay the same. A small class is drawn taller than its share."
    )
    figures = {caption: plots.heat_map(analysis)}
    if len(others) == 1:
        numbers, sections = _class_numbers(analysis), study_sections(analysis)
    else:
        figures = {SHARED_CAPTION: plots.shared_rhythms(analysis)} | figures
        numbers, sections = _sharing_numbers(analysis), _sections_by_condition(analysis)
    figures |= _change_figures(analysis) | _study_figures(analysis, tested="a change of rhythm")
    return _study_page(
        analysis,
        heading="Changes of rhythm",
        numbers=numbers,
        guide=guide,
        table=analysis.results,
        main_columns=main_columns,
        verdict=[class_line, *effect_lines],
        figures=figures,
        sections=sections,
    )


def count_by_condition(
    counts: Sequence[tuple[str, int, int]], what: str, fdr: float
) -> list[KeyNumber]:
    """Make key numbers from each condition's name, and its rhythmic and its tested rows."""
    if len(counts) > MOST_COUNTED_CONDITIONS:
        found = [rhythmic for _, rhythmic, _ in counts]
        label = f"{what} are rhythmic in each of {len(counts)} conditions (q < {fdr:g})"
        return [KeyNumber(f"{min(found):,} to {max(found):,}", label)]
    numbers = []
    for name, rhythmic, tested in counts:
        where = f" in {name}" if name else ""
        label = f"of {tested:,} {what} are rhythmic{where} (q < {fdr:g})"
        numbers.append(KeyNumber(f"{rhythmic:,}", label))
    return numbers


def study_sections(analysis: StudyResult) -> dict[str, Any]:
    """Deal a study's summary out to the fields of a `Page`: each line beside what it explains."""
    details = analysis.details
    elsewhere = [*analysis.model_lines, analysis.checks_line]
    sections = {
        "summary": [analysis.headline, *(line for line in details if line not in elsewhere)],
        "alerts": analysis.alerts,
        "model_notes": [line for line in details if line in analysis.model_lines],
        "extra_tables": {},
        "table_notes": {},
    }
    if analysis.checks_line in details:
        guide = (
            f"best_time_h is the time that a sample fits best, modulo {analysis.cycle:g} h. "
            "visible_error_h and visible_swap_h are the smallest error of its label, and the "
            "closest swap with another sample, that would probably have shown."
        )
        sections["extra_tables"] = {"Sample checks": analysis.checks}
        sections["table_notes"] = {"Sample checks": [analysis.checks_line, guide]}
    return sections


def _sections_by_condition(analysis: Comparison) -> dict[str, Any]:
    """Move the lines on each of three conditions or more into a table of their own."""
    sections = study_sections(analysis)
    moved = [*analysis.condition_lines, *analysis.overall_lines]
    table = analysis.by_condition
    guide = (
        f"The classes are from {analysis.compared[0]}; shared counts the rhythms that it has too."
    )
    sections["summary"] = [line for line in sections["summary"] if line not in moved]
    table = table if analysis.within else table.drop(columns="level")
    sections["extra_tables"] = {"Conditions": table} | sections["extra_tables"]
    sections["table_notes"]["Conditions"] = [guide, *analysis.overall_lines]
    return sections


def _class_numbers(analysis: Comparison) -> list[KeyNumber]:
    """Count the changes between two conditions: by class, or by level if there are levels."""
    reference, condition = analysis.compared
    if analysis.within:
        _, first = analysis.levels[0]
        n_interactions = (first.interaction_q_value < analysis.fdr).sum()
        numbers = [
            KeyNumber(f"{(table.q_value < analysis.fdr).sum():,}", f"rhythms change in {level}")
            for level, table in analysis.levels[:MOST_COUNTED_CONDITIONS]
        ]
        return [*numbers, KeyNumber(f"{n_interactions:,}", f"changes depend on {analysis.within}")]
    counts = analysis.results.change.value_counts()
    labels = {
        "lost": f"rhythms lost, from {reference} to {condition}",
        "gained": "gained",
        "changed": "changed",
        "same": f"the same; {counts.get('undetermined', 0):,} undetermined",
    }
    return [KeyNumber(f"{counts.get(name, 0):,}", label) for name, label in labels.items()]


def _sharing_numbers(analysis: Comparison) -> list[KeyNumber]:
    """Count the rhythms that three conditions or more have, and share, in the first level."""
    (level, table), count = analysis.levels[0], len(analysis.compared)
    where = f" in {level}" if level else ""
    shared = shared_rhythms(analysis.rhythmic[:count], analysis.peaks[:count], analysis.cycle)
    numbers = [
        KeyNumber(
            f"{(shared.rhythmic_in > 0).sum():,}", f"features are rhythmic in any condition{where}"
        ),
        KeyNumber(f"{(shared.rhythmic_in == count).sum():,}", f"in all {count}"),
        KeyNumber(
            f"{(table.q_value < analysis.fdr).sum():,}", f"differ in rhythm (q < {analysis.fdr:g})"
        ),
    ]
    if shared.peak_gap_h.notna().any():
        gap = f"{shared.peak_gap_h.median():.1f} h"
        numbers.append(KeyNumber(gap, "between a shared rhythm's peaks, at the median"))
    return numbers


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
        "Peak times. How many rhythmic features peak at each hour.": plots.peak_dial(analysis),
        p_values: plots.p_value_histogram(analysis),
    }
    if analysis.checks.best_time_h.notna().any():
        caption = (
            "Sample checks. Each sample's best time, judged by the other samples' rhythms. A cross "
            "is suspect, and a grey ring could not be checked."
        )
        figures[caption] = plots.sample_fit(analysis)
    return figures


def _study_page(
    analysis: RhythmResult,
    *,
    heading: str,
    numbers: Sequence[KeyNumber],
    guide: str,
    table: pd.DataFrame,
    main_columns: Sequence[str],
    verdict: list[VerdictLine],
    figures: Mapping[str, Figure],
    sections: Mapping[str, Any],
) -> Page:
    symbol_column = analysis.study.symbol_column
    return Page(
        heading=heading,
        numbers=numbers,
        figures=figures,
        table=move_to_front(table, ["id", symbol_column, *main_columns]),
        guide=guide,
        sort_by="p_value",
        series=curve_data(analysis, verdict, symbol_column),
        scripts=CURVE_SCRIPTS,
        **sections,
    )
