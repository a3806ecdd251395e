"""Plan from half of a real study's replicates, and count what `detect` then finds."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.real_plans import planned_call_table
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params = snakemake.params
detector = RhythmDetector.load(snakemake.input.model)
tables = []
for dataset in params.datasets:
    rng = random_stream(params.seed, f"pilot {dataset}")
    tables.append(planned_call_table(dataset, params.row_step, rng, detector))
write_table(pd.concat(tables), snakemake.output[0], digits=4)
