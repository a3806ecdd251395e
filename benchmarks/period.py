"""How fast is `period` on simulated plates?

It is set against pyBOAT and a damped cosine, and then against itself: on a larger plate, with gaps,
and with a phase that drifts. The whole command is timed too.
"""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from circakit import period
from circakit.research.benchmarks.recordings.rivals import Rival, rival_settings
from circakit.research.signals.plates import Plate, simulate_plate
from harness import CIRCAKIT, CpuCost, Timing, time_call, time_process, write_timings

WELLS, MANY_WELLS = 96, 1536
FRAMES = 1000
INTERVAL_MIN = 10
PLATE = Plate(days=(FRAMES - 1) * INTERVAL_MIN / 1440, interval_min=INTERVAL_MIN)
RIVALS = {"pyboat": "pyBOAT", "damped_cosine": "A damped cosine"}
RUNS = 7  # These take a fraction of a second, and the first pays for imports.


def plate_table(wells: int, plate: Plate = PLATE) -> pd.DataFrame:
    """Simulate a plate reader's table (frames, wells), in which every well is rhythmic."""
    times, values, _ = simulate_plate(plate, wells, 0, np.random.default_rng(0))
    return pd.DataFrame(values.T.round(), index=pd.Index(times, name="time_h")).add_prefix("well ")


def fit_wells(rival: Rival, table: pd.DataFrame) -> list[float]:
    """Give a rival's period for every well."""
    return [rival(table.index.to_numpy(), values) for values in table.to_numpy().T]


def time_period(table: pd.DataFrame) -> CpuCost:
    """Time `period` with its tests and intervals, from a DataFrame."""
    return time_call(partial(period, table.reset_index()), RUNS)


def measure(folder: Path) -> Iterator[Timing]:
    """Time `period` beside each rival at its first setting, on harder plates, and as a command."""
    table = plate_table(WELLS)
    ours = time_period(table)
    for method, name in RIVALS.items():
        rival = next(iter(rival_settings(method).values()))
        theirs = time_call(partial(fit_wells, rival, table), RUNS)
        yield Timing(f"`period`, {WELLS} wells of {FRAMES:,} frames", ours, name, theirs)

    large = plate_table(MANY_WELLS)
    yield Timing(f"`period`, {MANY_WELLS:,} wells", time_period(large), f"{WELLS} wells", ours)
    for name, plate in {
        "spikes, gaps and ragged ends": replace(PLATE, spikes_and_gaps=True),
        "drifting cells": replace(PLATE, phase_noise_h=1.2),
    }.items():
        cost = time_period(plate_table(WELLS, plate))
        yield Timing(f"`period`, {name}", cost, "The usual plate", ours)

    def time_command(traces: pd.DataFrame) -> CpuCost:
        path = folder / "plate.csv"
        traces.to_csv(path)
        return time_process(*CIRCAKIT, "period", path, "-o", folder / "out.tsv")

    what = f"`circakit period`, {MANY_WELLS:,} wells"
    yield Timing(what, time_command(large), f"{WELLS} wells", time_command(table))


logging.disable()
write_timings(measure)
