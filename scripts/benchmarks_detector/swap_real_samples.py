"""Try the sample checks on real studies."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.swaps import swap_table, swap_trials
from circakit.research.datasets.load import load
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
rng = random_stream(snakemake.params.seed, "swaps")
courses = (course for name in snakemake.params.datasets for course in load(name))
trials = pd.DataFrame(row for course in courses for row in swap_trials(course, rng))
write_table(swap_table(trials), snakemake.output[0], digits=3)
