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
params = snakemake.params
detector = RhythmDetector.load(snakemake.input.detector)
tables = {}
for case in params.designs:
    design, replicates = case.split("x")
    times = design_times(design).repeat(int(replicates))
    rng = random_stream(params.seed, "nulls", case)
    tables[case] = null_table(times, detector, params.rows, rng)
nulls = pd.concat(tables, names=["design"]).reset_index("design")
write_table(nulls, snakemake.output.nulls, digits=4)

covariates = covariate_table(detector, params.rows, random_stream(params.seed, "covariates"))
write_table(covariates, snakemake.output.covariates, digits=3)
