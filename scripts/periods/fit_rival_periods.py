"""Run pyBOAT and a plain damped cosine at each of their settings."""

from __main__ import snakemake
from circakit.research.benchmarks.recordings.rivals import rival_periods
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
traces = stack_tables(snakemake.input)
write_table(rival_periods(traces, snakemake.params.step), snakemake.output[0])
