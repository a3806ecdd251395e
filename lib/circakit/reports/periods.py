"""The report of `period`."""

from math import ceil
from typing import Any

import numpy as np

from circakit import plots
from circakit.recordings.result import Periodicity
from circakit.reports.page import WELL, Page, interval, led_by, packed

MOST_POINTS = 400


def periods_page(found: Periodicity) -> Page:
    return Page(
        heading="Periods",
        summary=[found.headline, *found.details],
        figures={
            "Periods by condition. Each rhythmic trace, and each condition's mean with its 90% "
            "interval. In brackets, how many traces are rhythmic.": plots.periods_by_condition(
                found
            ),
            "Traces and their fits. Each is on its own scale.": plots.plate(found),
        },
        table=led_by(
            found.results,
            ["id", "condition", "status", "period_h", "q_value", "first_peak_h", "amplitude"],
        ),
        guide="Intervals are 90%. The amplitude is at the trace's start, and halves in "
        "half_life_h; a rhythm that does not fade has none.",
        alerts=found.alerts,
        series=_series(found),
        drawing=WELL,
        tables={"Conditions": found.groups} if len(found.groups) > 1 else {},
    )


def _series(found: Periodicity) -> dict[str, Any]:
    step = ceil(len(found.study.times) / MOST_POINTS)
    times = found.study.times[::step]
    baselines, fits = np.full((2, len(found.rhythms), len(times)), np.nan)
    for at, own in enumerate(found.rhythms):
        if own:
            baselines[at] = np.interp(times, own.times, own.baseline, np.nan, np.nan)
            fits[at] = np.interp(times, own.times, own.fitted, np.nan, np.nan)
    return {
        "times": times.tolist(),
        "readings": packed(found.study.values[:, ::step]),
        "baselines": packed(baselines),
        "fits": packed(fits),
        "unit": "Signal",
        "note": f"One reading in {step} is drawn." * (step > 1),
        "statements": [
            [("{}: ", "condition"), ("{}", "status"), (", q = {}", "q_value")],
            interval("Period {} h", "period_h"),
            interval("First peak at {} h", "first_peak_h"),
            [*interval("Amplitude {}", "amplitude"), (", halving in {} h", "half_life_h")],
        ],
    }
