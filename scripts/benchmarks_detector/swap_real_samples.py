"""Swap samples in real studies, and count how many the sample checks name."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.swaps import swap_table, swap_trials
from circakit.research.datasets.load import load
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
rng = random_stream(snakemake.params.seed, "swaps")
courses: list[pd.Series] = []
for dataset in snakemake.params.datasets:
    for study in load(dataset):
        courses.extend(swap_trials(study, rng))
write_table(swap_table(pd.DataFrame(courses)), snakemake.output[0], digits=3)
