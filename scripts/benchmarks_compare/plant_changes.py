"""Set `compare` beside compareRhythms' procedure, on changes planted in real counts."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.planted_changes import planted_table
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params = snakemake.params
tables = [
    planted_table(
        name, params.splits, params.row_step, random_stream(params.seed, f"planted {name}")
    )
    for name in params.datasets
]
write_table(pd.concat(tables), snakemake.output[0], digits=4)
