"""Draw the held-out samples' predicted times against their true ones."""

from __main__ import snakemake
from circakit.plots.style import save
from circakit.research.figures.predicted_times import predicted_against_true
from circakit.tables.write import stack_tables
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
save(predicted_against_true(stack_tables(snakemake.input)), snakemake.output[0])
