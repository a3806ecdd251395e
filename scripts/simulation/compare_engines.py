"""Tabulate how well the two simulation engines agree."""

from __main__ import snakemake
from circakit.research.benchmarks.networks.engines import engine_table
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
rng = random_stream(snakemake.params.seed, "engines")
write_table(engine_table(snakemake.params.runs, rng), snakemake.output[0], digits=4)
