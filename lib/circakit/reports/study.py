"""The reports of `detect` and `compare`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from circakit import plots
from circakit.reports.curves import series_of
from circakit.reports.page import CURVE, Page, Statements, interval, led_by
from circakit.rhythms.compare.effects import ALIKE_SHIFT
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.result import RhythmResult

MOST_STATED = 6  # Conditions whose changes stand over a picked feature's plot.


def detection_page(analysis: RhythmResult) -> Page:
    guide = (
        "Amplitude is half the swing. peak_h is the curve's peak nearest the middle of the sampled "
        f"span, modulo {analysis.cycle:g} h; its 90% interval is read clockwise."
    )
    results = analysis.results
    verdicts = np.where(analysis.rhythmic.T.ravel(), "rhythmic", "not rhythmic")
    table = results.assign(call=np.where(results.status == "ok", verdicts, "not tested"))
    if "call" in results:  # The input's own column.
        table["input.call"] = results["call"]
    several = len(analysis.conditions) > 1
    statements: Statements = [
        [*[("In {}: ", "condition")] * several, ("{}", "call"), (", q = {}", "q_value")],
        [("Amplitude {}", "amplitude"), (", period {} h", "period_h"), (" ({})", "period_note")],
        interval("Peak at {} h", "peak_h"),
    ]
    main = [*["condition"] * several, "call", "q_value", "amplitude", "peak_h", "period_h"]
    return _page("Rhythms", guide, "a rhythm", analysis, table, main, statements, {})


def comparison_page(analysis: Comparison) -> Page:
    first, *others = analysis.compared
    guide = (
        f"Changes are from {first}, with 90% intervals; a positive peak shift is "
        f"later. A feature is gained, lost or changed only if q < {analysis.fdr:g}. It is the same "
        "only if its intervals rule out a halving or doubling of amplitude and a shift of "
        f"{ALIKE_SHIFT * analysis.cycle:.3g} h, whatever its baseline (mesor) does. Any other "
        "rhythm is undetermined, and is left out of the dial and the heat map."
    )
    figures = {
        "How each rhythm changed. The cross is the change that they have in common.": (
            plots.change_map(analysis)
        ),
        "Amplitude against amplitude. Features below the line have faded.": (
            plots.amplitude_against_amplitude(analysis)
        ),
        "Peak against peak. Features that are rhythmic in both; those above the line are later.": (
            plots.peak_against_peak(analysis)
        ),
    }
    within = [analysis.within] if analysis.within else []
    statements: Statements = [
        [*(("In {}: ", name) for name in within), ("{}", "change"), (", q = {}", "q_value")]
    ]
    if len(others) == 1:
        effects = ["peak_shift_h", "amplitude_change"]
        statements += [
            interval("Amplitude change {}", "amplitude_change"),
            interval("Peak shift {} h", "peak_shift_h"),
            interval("Mesor change {}", "mesor_change"),
        ]
    else:
        effects = [f"{name}.change" for name in others]
        statements += [
            [
                (f"{name.replace('{}', '{ }')}: {{}}", f"{name}.change"),
                (", amplitude change {}", f"{name}.amplitude_change"),
                (", shift {} h", f"{name}.peak_shift_h"),
            ]
            for name in others[:MOST_STATED]
        ]
    main = [*within, "change", "q_value", *effects]
    heading, tested = "Changes of rhythm", "a change of rhythm"
    return _page(heading, guide, tested, analysis, analysis.results, main, statements, figures)


def _page(
    heading: str,
    guide: str,
    tested: str,
    analysis: RhythmResult,
    table: pd.DataFrame,
    main: Sequence[str],
    statements: Statements,
    first_figures: Mapping[str, Figure],
) -> Page:
    figures = {
        **first_figures,
        f"p-values of {tested}. Features without one make a flat floor.": plots.p_value_histogram(
            analysis
        ),
        "Peak times. How many rhythmic features peak at each hour.": plots.peak_dial(analysis),
        "Rhythmic features. Each cell is a mean of replicates.": plots.heat_map(analysis),
    }
    if analysis.checks.best_time_h.notna().any():
        caption = "Sample checks. Each sample's best time, judged by the other samples' rhythms."
        figures[caption] = plots.sample_fit(analysis)
    symbol = analysis.study.symbol_column
    return Page(
        heading=heading,
        summary=[analysis.headline, *analysis.details],
        figures=figures,
        table=led_by(table, ["id", symbol, *main]),
        guide=guide,
        alerts=analysis.alerts,
        sort_by="p_value",
        series=series_of(analysis, statements, symbol),
        drawing=CURVE,
        tables={"Sample checks": analysis.checks},
    )
