"""`circakit detect` against a bare read, and with its baselines against R's MetaCycle."""

import logging
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from circakit import detect
from circakit.rhythms.methods import BASELINES
from circakit.rhythms.model.periods import CIRCADIAN
from harness import CIRCAKIT, Cost, Pair, made_up_table, metacycle, of_call, of_process, report

TIMES = np.arange(0, 48, 2.0)
ROWS, MANY_ROWS = 20_000, 100_000
R_ROWS = 600  # R takes minutes over a whole transcriptome.
LONG_ROWS, LONG_TIMES = 50, 10_000
R_NAMES = {"jtk": "JTK", "ls": "LS", "arser": "ARS", "meta2d": "ARS,JTK,LS"}


def against_r(folder: Path) -> Iterator[Pair]:
    table = made_up_table(R_ROWS, TIMES)
    table.to_csv(path := folder / "for_r.tsv", sep="\t")
    r = {method: metacycle(path, name, folder / "r.tsv") for method, name in R_NAMES.items()}
    ours = of_call(partial(detect, table))
    yield Pair(f"`detect`, {R_ROWS} rows", ours, "meta2d in R", r["meta2d"])
    for method, theirs in r.items():
        ours = of_call(partial(BASELINES[method].load(), table.to_numpy(), TIMES, CIRCADIAN))
        yield Pair(f"Our `{method}`, {R_ROWS} rows", ours, "The same in R", theirs)


def measure(folder: Path) -> Iterator[Pair]:
    path = folder / "table.tsv"

    def command(table: pd.DataFrame) -> Cost:
        table.to_csv(path, sep="\t")
        return of_process(*CIRCAKIT, "detect", path, "-o", folder / "out.tsv")

    yield from against_r(folder)
    usual = command(made_up_table(ROWS, TIMES))
    bare = of_process(sys.executable, "-c", f"import pandas; pandas.read_table({str(path)!r})")
    yield Pair(f"`circakit detect`, {ROWS:,} rows by {len(TIMES)}", usual, "A pandas read", bare)
    gaps, many = command(made_up_table(ROWS, TIMES, 0.12)), command(made_up_table(MANY_ROWS, TIMES))
    yield Pair("The same with 12% missing", gaps, "None missing", usual)
    yield Pair(f"The same with {MANY_ROWS:,} rows", many, f"{ROWS:,} rows", usual)
    long, quarter = (
        command(made_up_table(LONG_ROWS, np.arange(count), 0.12).add_prefix("ZT"))
        for count in (LONG_TIMES, LONG_TIMES // 4)
    )
    what = f"The same with {LONG_ROWS} rows by {LONG_TIMES:,} times, and gaps"
    yield Pair(what, long, "A quarter of the times", quarter)


logging.disable()
report(measure)
