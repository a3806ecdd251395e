"""`period` against pyBOAT and a damped cosine, and the whole command on two sizes of plate."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from circakit import period
from circakit.research.benchmarks.recordings.rivals import Rival, settings
from circakit.research.signals.plates import Plate, simulate_plate
from harness import CIRCAKIT, Pair, of_call, of_process, report

WELLS, MANY_WELLS, FRAMES, INTERVAL_MIN = 96, 384, 1000, 10
PLATE = Plate(days=(FRAMES - 1) * INTERVAL_MIN / 1440, interval_min=INTERVAL_MIN)
RIVALS = {"pyboat": "pyBOAT", "damped_cosine": "A damped cosine"}


def plate(wells: int) -> pd.DataFrame:
    times, values, _ = simulate_plate(PLATE, wells, 0, np.random.default_rng(0))
    return pd.DataFrame(values.T.round(), pd.Index(times, name="time_h")).add_prefix("well ")


def each_well(rival: Rival, table: pd.DataFrame) -> list[float]:
    return [rival(table.index.to_numpy(), values) for values in table.to_numpy().T]


def measure(folder: Path) -> Iterator[Pair]:
    table = plate(WELLS)
    ours = of_call(partial(period, table.reset_index()))
    for method, name in RIVALS.items():
        theirs = of_call(partial(each_well, next(iter(settings(method).values())), table))
        yield Pair(f"`period`, {WELLS} wells of {FRAMES:,} frames", ours, name, theirs)
    costs = []
    for wells in (MANY_WELLS, WELLS):
        plate(wells).to_csv(path := folder / "plate.csv")
        costs.append(of_process(*CIRCAKIT, "period", path, "-o", folder / "out.tsv"))
    yield Pair(f"`circakit period`, {MANY_WELLS} wells", costs[0], f"{WELLS} wells", costs[1])


logging.disable()
report(measure)
