"""Set this run's tables beside the published numbers."""

from pathlib import Path

from __main__ import snakemake
from circakit.research.papers.versus import tally, variant_tally, versus_papers
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
tables = {Path(path).stem: stack_tables([path]) for path in snakemake.input}
versus = versus_papers(tables)
write_table(versus, snakemake.output.numbers, digits=5)
write_table(tally(versus), snakemake.output.counts)
write_table(variant_tally(tables), snakemake.output.variants)
