"""How fast are `compare` and `plan` on simulated counts, beside limma's voom in R?

Start-up and reading are left out.
"""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from circakit import compare, plan
from circakit.rhythms.simulation import Scenario, simulate_study
from harness import Timing, time_call, time_r, write_timings

TIMES = np.arange(0, 24, 4)
ROWS = 15_000
VOOM_SCRIPT = """
suppressMessages(library(edgeR))
counts <- read.delim(commandArgs(TRUE)[1], row.names = 1)
angle <- rep(rep(0:5, each = 3), 2) * pi / 3
group <- gl(2, 18)
design <- model.matrix(~ group * (cos(angle) + sin(angle)))
cat(sum(system.time({
  fit <- eBayes(lmFit(voom(calcNormFactors(DGEList(counts)), design), design))
  topTable(fit, 5:6, Inf)
})[1:2]))
"""


def measure(folder: Path) -> Iterator[Timing]:
    """Time `compare`, then `compare` with subjects, then `plan`, all on one table."""
    rng = np.random.default_rng(0)
    scenario = Scenario(TIMES.repeat(3), TIMES.repeat(3), noise="counts")
    table, sheet, _ = simulate_study(scenario, ROWS, rng)
    # Real samples share factors, and fitting those is much of the work.
    factor_effects = rng.normal(0, 0.1, (ROWS, 8)) @ rng.normal(size=(8, len(sheet)))
    table = (table * np.exp2(factor_effects)).round()
    path = folder / "counts.tsv"
    table.to_csv(path, sep="\t")

    voom = time_r("edgeR", "-e", VOOM_SCRIPT, path)
    usual = time_call(lambda: compare(table, sheet))
    yield Timing(f"`compare`, {ROWS:,} rows by {len(sheet)}", usual, "voom in R", voom)

    subject_sheet = sheet.assign(subject=np.tile([1, 2, 3], 12))
    with_subjects = time_call(lambda: compare(table, subject_sheet))
    yield Timing("The same with subjects", with_subjects, "Without", usual)

    planning = time_call(lambda: plan(TIMES, pilot=table, samples=sheet))
    yield Timing("`plan` of four designs, from that table", planning, "`compare`", usual)


logging.disable()
write_timings(measure)
