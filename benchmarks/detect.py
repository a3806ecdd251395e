"""`circakit detect` against a bare read, and with its baselines against R's MetaCycle if that is
installed. Usage: detect.py [ROWS]
"""

import shutil
import subprocess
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
LONG_ROWS, LONG_TIMES = 50, 10_000
R_NAMES = {"jtk": "JTK", "ls": "LS", "arser": "ARS", "meta2d": "ARS,JTK,LS"}
Row = tuple[str, float, str, float, float]


def median_of_three(command: list[object]) -> Cost:
    return sorted(timed(command) for _ in range(3))[1]


def has_metacycle() -> bool:
    probe = ["Rscript", "-e", "library(MetaCycle)"]
    return (
        bool(shutil.which("Rscript"))
        and not subprocess.run(probe, capture_output=True, check=False).returncode
    )


def against_r(rows: int, folder: Path, whole: Cost) -> Iterator[Row]:
    values = made_up_table(rows, TIMES).to_numpy()
    for method, r_name in R_NAMES.items():
        r = metacycle(folder / "whole", r_name, folder / "r.tsv")
        detector = BASELINES[method].load()
        start = time.perf_counter()
        with threadpool_limits(1):
            detector(values, TIMES, CIRCADIAN)
        yield method, time.perf_counter() - start, "the same in R", float(r.printed), np.nan
    yield "circakit detect", whole.seconds, "R's meta2d, whole process", r.seconds, whole.megabytes


def measure(rows: int, folder: Path) -> Iterator[Row]:
    tables = {
        "whole": made_up_table(rows, TIMES),
        "gaps": made_up_table(rows, TIMES, 0.12),
        "tenfold": made_up_table(10 * rows, TIMES),
        "quarter": made_up_table(LONG_ROWS, np.arange(LONG_TIMES / 4), 0.12).add_prefix("ZT"),
        "long": made_up_table(LONG_ROWS, np.arange(LONG_TIMES), 0.12).add_prefix("ZT"),
    }
    detect = [sys.executable, "-m", "circakit", "detect", "-o", folder / "out.tsv"]
    costs = {}
    for name, table in tables.items():
        table.to_csv(folder / name, sep="\t")
        costs[name] = median_of_three([*detect, folder / name])
    read = f"import pandas; pandas.read_csv({str(folder / 'whole')!r}, sep='\\t')"
    costs["bare"] = median_of_three([sys.executable, "-c", read])
    for what, own, against, other in (
        ("circakit detect", "whole", "a pandas read, whole process", "bare"),
        ("with 12% missing", "gaps", "circakit detect", "whole"),
        ("with ten times the rows", "tenfold", "circakit detect", "whole"),
        ("50 rows by 10,000 times, with gaps", "long", "a quarter of the times", "quarter"),
    ):
        yield what, costs[own].seconds, against, costs[other].seconds, costs[own].megabytes
    if has_metacycle():
        yield from against_r(rows, folder, costs["whole"])


with TemporaryDirectory() as scratch:
    results = measure(int(sys.argv[1]) if sys.argv[1:] else 20_000, Path(scratch))
    table = pd.DataFrame(results, columns=["what", "seconds", "against", "its_seconds", "peak_mb"])
write_table(table.assign(times_faster=table.its_seconds / table.seconds), digits=4)
