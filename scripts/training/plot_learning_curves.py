"""Draw the learning curves."""

from __main__ import snakemake
from circakit.plots.style import save
from circakit.research.figures.learning_curves import learning_curves
from circakit.tables.write import stack_tables
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
save(learning_curves(stack_tables(snakemake.input)), snakemake.output[0])
