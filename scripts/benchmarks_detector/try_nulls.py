"""Run `detect` on rows that are not circadian, and on sheets with covariates."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.nulls import covariate_table, null_table
from circakit.research.signals.sets import design_times
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
detector, params = RhythmDetector.load(snakemake.input.detector), snakemake.params
tables = {}
for case in params.designs:
    design, replicates = case.split("x")
    times = design_times(design).repeat(int(replicates))
    tables[case] = null_table(
        times, detector, params.rows, random_stream(params.seed, "nulls", case)
    )
nulls = pd.concat(tables, names=["design"]).reset_index("design")
write_table(nulls, snakemake.output.nulls, digits=4)
table = covariate_table(detector, params.rows, random_stream(params.seed, "covariates"))
write_table(table, snakemake.output.covariates, digits=3)
