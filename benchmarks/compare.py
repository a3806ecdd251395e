"""`compare` against limma's voom in R, and `plan`. Start-up and reading are left out."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from circakit import compare, plan
from circakit.rhythms.simulation import Scenario, simulated_study
from harness import Pair, of_call, of_r, report

TIMES, ROWS = np.arange(0, 24, 4), 15_000
VOOM = """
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


def measure(folder: Path) -> Iterator[Pair]:
    rng, case = np.random.default_rng(0), Scenario(TIMES.repeat(3), TIMES.repeat(3), noise="counts")
    table, sheet, _ = simulated_study(case, ROWS, rng)
    # Real samples share factors, and fitting those is much of the work.
    table = (table * np.exp2(rng.normal(0, 0.1, (ROWS, 8)) @ rng.normal(size=(8, 36)))).round()
    table.to_csv(path := folder / "counts.tsv", sep="\t")
    voom, usual = of_r("edgeR", "-e", VOOM, path), of_call(lambda: compare(table, sheet))
    yield Pair(f"`compare`, {ROWS:,} rows by {len(sheet)}", usual, "voom in R", voom)
    people = sheet.assign(subject=np.tile([1, 2, 3], 12))
    yield Pair("The same with subjects", of_call(lambda: compare(table, people)), "Without", usual)
    planned = of_call(lambda: plan(TIMES, pilot=table, samples=sheet))
    yield Pair("`plan` of four designs, from that table", planned, "`compare`", usual)


logging.disable()
report(measure)
