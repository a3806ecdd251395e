"""Set this run's tables beside the published numbers."""

from pathlib import Path

from __main__ import snakemake
from circakit.research.papers.versus import versus_papers
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
tables = {Path(path).stem: stack_tables([path]) for path in snakemake.input}
write_table(versus_papers(tables), snakemake.output[0], digits=5)
