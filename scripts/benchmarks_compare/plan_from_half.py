"""Plan from half of a real study's replicates, and count what `detect` then finds."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.real_plans import planned_and_found
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params, model = snakemake.params, RhythmDetector.load(snakemake.input.model)
tables = [
    planned_and_found(name, params.row_step, random_stream(params.seed, f"pilot {name}"), model)
    for name in params.datasets
]
write_table(pd.concat(tables), snakemake.output[0], digits=4)
