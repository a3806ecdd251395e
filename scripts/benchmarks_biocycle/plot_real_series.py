"""Draw examples of real series that are labelled periodic and aperiodic."""

from __main__ import snakemake
from circakit.plots.style import save
from circakit.research.figures.detectors import real_examples
from circakit.tables.write import stack_tables
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
save(real_examples(stack_tables(snakemake.input)), snakemake.output[0])
