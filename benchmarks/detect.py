"""How fast is `detect` on made-up tables?

It and its baselines are set against R's MetaCycle, and the whole command on tables of other
shapes against the usual one.
"""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from circakit import detect
from circakit.rhythms.methods import BASELINES
from circakit.rhythms.model.periods import CIRCADIAN
from harness import (
    CIRCAKIT,
    CpuCost,
    Timing,
    made_up_table,
    time_call,
    time_metacycle,
    time_process,
    write_timings,
)

TIMES = np.arange(0, 48, 2.0)
ROWS, MANY_ROWS = 20_000, 100_000
R_ROWS = 600  # R takes minutes over a whole transcriptome.
LONG_ROWS, LONG_TIMES = 50, 10_000
R_NAMES = {"jtk": "JTK", "ls": "LS", "arser": "ARS", "meta2d": "ARS,JTK,LS"}


def against_r(folder: Path) -> Iterator[Timing]:
    """Time `detect` and each baseline beside MetaCycle, without start-up and reading."""
    table = made_up_table(R_ROWS, TIMES)
    path = folder / "for_r.tsv"
    table.to_csv(path, sep="\t")
    r_costs = {
        method: time_metacycle(path, r_name, folder / "r.tsv") for method, r_name in R_NAMES.items()
    }
    ours = time_call(partial(detect, table))
    yield Timing(f"`detect`, {R_ROWS} rows", ours, "meta2d in R", r_costs["meta2d"])
    for method, theirs in r_costs.items():
        ours = time_call(partial(BASELINES[method].load(), table.to_numpy(), TIMES, CIRCADIAN))
        yield Timing(f"Our `{method}`, {R_ROWS} rows", ours, "The same in R", theirs)


def measure(folder: Path) -> Iterator[Timing]:
    """Time the methods against R, and then the whole command on tables of several shapes."""
    yield from against_r(folder)
    path = folder / "table.tsv"

    def time_command(table: pd.DataFrame) -> CpuCost:
        table.to_csv(path, sep="\t")
        return time_process(*CIRCAKIT, "detect", path, "-o", folder / "out.tsv")

    def long_table(n_times: int) -> pd.DataFrame:
        return made_up_table(LONG_ROWS, np.arange(n_times), missing=0.12).add_prefix("ZT")

    usual = time_command(made_up_table(ROWS, TIMES))
    with_gaps = time_command(made_up_table(ROWS, TIMES, missing=0.12))
    what = f"`circakit detect`, {ROWS:,} rows by {len(TIMES)}, 12% missing"
    yield Timing(what, with_gaps, "None missing", usual)

    many_rows = time_command(made_up_table(MANY_ROWS, TIMES))
    yield Timing(f"The same with {MANY_ROWS:,} rows", many_rows, f"{ROWS:,} rows", usual)

    long = time_command(long_table(LONG_TIMES))
    quarter = time_command(long_table(LONG_TIMES // 4))
    what = f"The same with {LONG_ROWS} rows by {LONG_TIMES:,} times, and gaps"
    yield Timing(what, long, "A quarter of the times", quarter)


logging.disable()
write_timings(measure)
