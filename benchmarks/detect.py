"""`circakit detect` and its baselines against R's MetaCycle. Usage: detect.py [ROWS]"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from circakit.rhythms.fits import CIRCADIAN
from circakit.rhythms.methods import BASELINES
from circakit.tables.write import write_table
from harness import Cost, made_up_table, metacycle, timed

TIMES = np.arange(0, 48, 2.0)
R_NAMES = {"jtk": "JTK", "ls": "LS", "arser": "ARS", "meta2d": "ARS,JTK,LS"}


def median_of_three(command: list[object]) -> Cost:
    return sorted(timed(command) for _ in range(3))[1]


def measure(rows: int, folder: Path) -> Iterator[tuple[str, float, str, float, float]]:
    tables = {"whole": (rows, 0.0), "gaps": (rows, 0.12), "tenfold": (10 * rows, 0.0)}
    for name, (size, missing) in tables.items():
        made_up_table(size, TIMES, missing).to_csv(folder / name, sep="\t")
    values = made_up_table(rows, TIMES).to_numpy()
    for method, r_name in R_NAMES.items():
        r = metacycle(folder / "whole", r_name, folder / "r.tsv")
        detector = BASELINES[method].load()
        start = time.perf_counter()
        with threadpool_limits(1):
            detector(values, TIMES, CIRCADIAN)
        yield method, time.perf_counter() - start, "the same in R", float(r.printed), np.nan

    detect = [sys.executable, "-m", "circakit", "detect", "-o", folder / "out.tsv"]
    whole, gaps, tenfold = (median_of_three([*detect, folder / name]) for name in tables)
    read = f"import pandas; pandas.read_csv({str(folder / 'whole')!r}, sep='\\t')"
    bare = median_of_three([sys.executable, "-c", read])
    yield "circakit detect", whole.seconds, "R's meta2d, whole process", r.seconds, whole.megabytes
    yield (
        "circakit detect",
        whole.seconds,
        "a pandas read, whole process",
        bare.seconds,
        whole.megabytes,
    )
    yield "with 12% missing", gaps.seconds, "circakit detect", whole.seconds, gaps.megabytes
    yield (
        "with ten times the rows",
        tenfold.seconds,
        "circakit detect",
        whole.seconds,
        tenfold.megabytes,
    )


with TemporaryDirectory() as scratch:
    results = measure(int(sys.argv[1]) if sys.argv[1:] else 20_000, Path(scratch))
    table = pd.DataFrame(results, columns=["what", "seconds", "against", "its_seconds", "peak_mb"])
write_table(table.assign(times_faster=table.its_seconds / table.seconds), digits=4)
