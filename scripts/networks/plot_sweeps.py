"""Draw AFGC's AUC as one setting at a time is varied."""

from __main__ import snakemake
from circakit.plots.style import save
from circakit.research.figures.inferred_networks import sweep_panels
from circakit.tables.write import stack_tables
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
save(sweep_panels(stack_tables(snakemake.input)), snakemake.output[0])
