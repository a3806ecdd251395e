"""Join the time stamps of every series, and draw them on a dial."""

from __main__ import snakemake
from circakit.plots import dial
from circakit.plots.style import save
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
stamps = stack_tables(snakemake.input)
write_table(stamps, snakemake.output.table)
save(dial(stamps), snakemake.output.figure)
