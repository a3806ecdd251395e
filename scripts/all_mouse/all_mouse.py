"""Join the time stamps of all mouse GEO, and set them against the times that records state."""

from __main__ import snakemake
from circakit.research.benchmarks.stated_times import stated_time_table
from circakit.tables.write import stack_tables, write_parts, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
# Only one batch is in memory at a time.
write_parts((stack_tables([path]) for path in snakemake.input), snakemake.output.times)
table = stated_time_table(stack_tables([path]) for path in snakemake.input)
write_table(table, snakemake.output.agreement, digits=3)
