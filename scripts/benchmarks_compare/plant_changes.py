"""Set `compare` beside compareRhythms' procedure, on changes planted in real counts."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.planted_changes import planted_change_table
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params = snakemake.params
tables = []
for dataset in params.datasets:
    rng = random_stream(params.seed, f"planted {dataset}")
    tables.append(planted_change_table(dataset, params.splits, params.row_step, rng))
write_table(pd.concat(tables), snakemake.output[0], digits=4)
