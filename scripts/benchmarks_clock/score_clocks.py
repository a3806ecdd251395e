"""Tabulate the held-out errors."""

from __main__ import snakemake
from circakit.research.benchmarks import clock as scores
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
predictions, output = stack_tables(snakemake.input), snakemake.output
write_table(scores.random_split_table(predictions, snakemake.params.seed), output.random, digits=3)
write_table(scores.left_out_table(predictions), output.left_out, digits=3)
write_table(scores.by_study(predictions), output.by_study, digits=3)
write_table(scores.interval_table(predictions), output.intervals, digits=3)
write_table(scores.condition_table(predictions), output.conditions, digits=3)
write_table(scores.new_study_table(predictions), output.new_studies, digits=3)
write_table(scores.knockout_table(predictions), output.knockouts)
