"""`circakit compare` against limma's voom in R, and `circakit plan`, in CPU seconds.

Start-up and reading are left out on both sides. It needs an Rscript with edgeR on the PATH.
"""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from circakit import compare, plan
from circakit.rhythms.simulated import Case, simulated_study
from circakit.tables.write import write_table
from harness import timed

TIMES = np.arange(0, 24, 4)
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


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    with threadpool_limits(1):
        work()
    return time.process_time() - start


logging.disable()
rng, case = np.random.default_rng(0), Case(TIMES.repeat(3), TIMES.repeat(3), noise="counts")
table, sheet, _ = simulated_study(case, 15_000, rng)
# Real samples share factors, and fitting those is much of the work.
table = (table * np.exp2(rng.normal(0, 0.1, (15_000, 8)) @ rng.normal(size=(8, 36)))).round()
people = sheet.assign(subject=np.tile([1, 2, 3], 12))
with TemporaryDirectory() as scratch:
    table.to_csv(path := Path(scratch) / "counts.tsv", sep="\t")
    seconds = {"voom in R": float(timed(["Rscript", "-e", VOOM, path]).printed)}
seconds["compare"] = cpu_seconds(lambda: compare(table, sheet))
seconds["compare, with subjects"] = cpu_seconds(lambda: compare(table, people))
seconds["plan, from a pilot"] = cpu_seconds(lambda: plan(TIMES, pilot=table, samples=sheet))
seconds["plan --compare"] = cpu_seconds(lambda: plan(TIMES, compare=True))
costs = pd.DataFrame(seconds.items(), columns=["what", "cpu_seconds"])
write_table(costs.assign(share_of_voom=costs.cpu_seconds / seconds["voom in R"]), digits=3)
