"""Tabulate every clock's errors on held-out samples."""

from __main__ import snakemake
from circakit.research.benchmarks import clock
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
output = snakemake.output
predictions = stack_tables(snakemake.input)
write_table(clock.random_split_table(predictions, snakemake.params.seed), output.random, digits=3)
write_table(clock.left_out_table(predictions), output.left_out, digits=3)
write_table(clock.errors_by_study(predictions), output.by_study, digits=3)
write_table(clock.interval_table(predictions), output.intervals, digits=3)
write_table(clock.condition_table(predictions), output.conditions, digits=3)
write_table(clock.new_study_table(predictions), output.new_studies, digits=3)
write_table(clock.knockout_table(predictions), output.knockouts)
