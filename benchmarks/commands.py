"""How long does each command take as a whole process, beside a bare pandas read of one table?"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from circakit.clock_genes import SYMBOLS
from circakit.rhythms.simulation import Scenario, simulate_study
from harness import CIRCAKIT, Timing, made_up_table, time_process, time_wall, write_timings

ROWS, MANY_ROWS = 20_000, 200_000
TWO_DAYS = np.arange(0, 48, 2.0)
ONE_DAY = np.arange(0, 24, 4).repeat(5)


def write_counts(counts: Path, sheet: Path) -> None:
    """Write a study of two conditions, whose first rows are named as clock genes."""
    scenario = Scenario(ONE_DAY, ONE_DAY, noise="counts")
    table, samples, _ = simulate_study(scenario, ROWS, np.random.default_rng(0))
    table.rename(index=dict(zip(table.index, SYMBOLS, strict=False))).to_csv(counts, sep="\t")
    samples.to_csv(sheet, sep="\t", index=False)


def measure(folder: Path) -> Iterator[Timing]:
    """Time each command, what its report adds, and `detect` on one core and on two."""
    table, counts, sheet = (folder / name for name in ("a.tsv", "counts.tsv.gz", "sheet.tsv"))
    made_up_table(ROWS, TWO_DAYS).to_csv(table, sep="\t")
    write_counts(counts, sheet)
    output, report = ["-o", folder / "out.tsv"], ["--report", folder / "out.html"]
    read = time_process(sys.executable, "-c", f"import pandas; pandas.read_table({str(table)!r})")
    against = f"A pandas read of {ROWS:,} by {len(TWO_DAYS)}"

    counts_size = f"{ROWS:,} by {2 * len(ONE_DAY)} counts, gzipped"
    commands: dict[str, list[object]] = {
        f"`detect`, {ROWS:,} by {len(TWO_DAYS)}": ["detect", table],
        f"`compare`, {counts_size}": ["compare", counts, "--samples", sheet],
        f"`clock`, {counts_size}": ["clock", counts],
    }
    for what, command in commands.items():
        plain = time_process(*CIRCAKIT, *command, *output)
        yield Timing(what, plain, against, read)
        full = time_process(*CIRCAKIT, *command, *output, *report)
        added = full._replace(seconds=full.seconds - plain.seconds)
        yield Timing("What its report adds", added, "The same read", read)

    simulate = [*CIRCAKIT, "simulate", "chain3", "--hours", 10, *output]
    time_process(*simulate, most_runs=1)  # The first run compiles.
    yield Timing("`simulate chain3 --hours 10`", time_process(*simulate), "The same read", read)

    made_up_table(MANY_ROWS, TWO_DAYS).to_csv(table, sep="\t")
    one, two = (time_wall(*CIRCAKIT, "detect", table, *output, threads=count) for count in (1, 2))
    yield Timing(f"`detect`, {MANY_ROWS:,} rows on two cores (elapsed)", two, "On one", one)


write_timings(measure)
