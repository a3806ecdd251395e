"""Tabulate the real plates' periods, and how well replicates agree."""

from __main__ import snakemake
from circakit.research.benchmarks.recordings.scores import real_periods, replicate_scores
from circakit.stats.seeds import random_stream
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
fits, rivals, simulated = (stack_tables([path]) for path in snakemake.input)
rng = random_stream(snakemake.params.seed, "replicates")
write_table(real_periods(fits), snakemake.output.periods, digits=4)
write_table(replicate_scores(fits, rivals, simulated, rng), snakemake.output.replicates, digits=4)
