"""How fast is `period` on simulated plates?

It is set against pyBOAT and a damped cosine, and the whole command is timed on two sizes of plate.
"""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from circakit import period
from circakit.research.benchmarks.recordings.rivals import Rival, rival_settings
from circakit.research.signals.plates import Plate, simulate_plate
from harness import CIRCAKIT, CpuCost, Timing, time_call, time_process, write_timings

WELLS, MANY_WELLS = 96, 384
FRAMES = 1000
INTERVAL_MIN = 10
PLATE = Plate(days=(FRAMES - 1) * INTERVAL_MIN / 1440, interval_min=INTERVAL_MIN)
RIVALS = {"pyboat": "pyBOAT", "damped_cosine": "A damped cosine"}


def plate_table(wells: int) -> pd.DataFrame:
    """Simulate a plate reader's table (frames, wells), in which every well is rhythmic."""
    times, values, _ = simulate_plate(PLATE, wells, 0, np.random.default_rng(0))
    return pd.DataFrame(values.T.round(), index=pd.Index(times, name="time_h")).add_prefix("well ")


def fit_wells(rival: Rival, table: pd.DataFrame) -> list[float]:
    """Give a rival's period for every well."""
    return [rival(table.index.to_numpy(), values) for values in table.to_numpy().T]


def measure(folder: Path) -> Iterator[Timing]:
    """Time `period` beside each rival at its first setting, and then the whole command."""
    table = plate_table(WELLS)
    ours = time_call(partial(period, table.reset_index()))
    for method, name in RIVALS.items():
        rival = next(iter(rival_settings(method).values()))
        theirs = time_call(partial(fit_wells, rival, table))
        yield Timing(f"`period`, {WELLS} wells of {FRAMES:,} frames", ours, name, theirs)

    def time_command(wells: int) -> CpuCost:
        path = folder / "plate.csv"
        plate_table(wells).to_csv(path)
        return time_process(*CIRCAKIT, "period", path, "-o", folder / "out.tsv")

    large = time_command(MANY_WELLS)
    small = time_command(WELLS)
    yield Timing(f"`circakit period`, {MANY_WELLS} wells", large, f"{WELLS} wells", small)


logging.disable()
write_timings(measure)
