"""Join each named group of tables into the output of the same name."""

from __main__ import snakemake
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
for name, path in snakemake.output.items():
    write_table(stack_tables(snakemake.input[name]), path, digits=4)
