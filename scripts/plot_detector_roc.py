"""Draw the detectors' ROC curves."""

from __main__ import snakemake
from circakit.plots.detectors import roc_panels
from circakit.plots.style import save
from circakit.tables.write import stack_tables
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
save(roc_panels(stack_tables(snakemake.input)), snakemake.output[0])
