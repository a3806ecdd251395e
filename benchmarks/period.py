"""`circakit period`, from file to table, on plates of 96 and 1,536 rhythmic wells."""

import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from circakit.research.signals.plates import Plate, simulate_plate
from circakit.tables.write import write_table
from harness import timed

FRAMES, INTERVAL_MIN = 1000, 10
PLATE = Plate(days=(FRAMES - 1) * INTERVAL_MIN / 1440, interval_min=INTERVAL_MIN)


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(wells: int, folder: Path) -> dict[str, float]:
    times, values, _ = simulate_plate(PLATE, wells, 0, np.random.default_rng(0))
    table = pd.DataFrame(values.T.round(), pd.Index(times, name="time_h")).add_prefix("well ")
    table.to_csv(folder / "plate.csv")
    before = cpu_seconds()
    cost = timed([sys.executable, "-m", "circakit", "period", folder / "plate.csv"])
    return {"wells": wells, "cpu_s": cpu_seconds() - before, "megabytes": cost.megabytes}


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        costs = pd.DataFrame(measure(wells, Path(folder)) for wells in (96, 1536))
    write_table(costs.assign(ratio=costs.cpu_s / costs.cpu_s[0]), digits=3)
