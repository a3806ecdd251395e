"""Gather our AUCs for the cases that the AFGC paper reports, under its names for them."""

from __main__ import snakemake
from circakit.research.papers.afgc.scores import published_cases
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
aucs = stack_tables([snakemake.input.auc])
sweeps = stack_tables([snakemake.input.sweeps])
write_table(published_cases(aucs, sweeps), snakemake.output[0], digits=4)
