"""Set the simulated wells' estimates beside their truth."""

from __main__ import snakemake
from circakit.research.benchmarks.recordings.scores import simulated_scores
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
fits, rivals = (stack_tables([path]) for path in snakemake.input)
write_table(simulated_scores(fits, rivals), snakemake.output[0], digits=3)
