"""Measure AFGC's AUC as one setting at a time is varied."""

from __main__ import snakemake
from circakit.research.papers.afgc.sweeps import sweep_table
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
rng = random_stream(snakemake.params.seed, "sweeps")
write_table(sweep_table(snakemake.params.runs, rng), snakemake.output[0], digits=4)
