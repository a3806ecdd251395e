"""Time-stamp one GEO series with this run's model."""

from __main__ import snakemake
from circakit.ncbi.command import geo
from circakit.tables.write import write_table
from circakit.timing.bioclock import BioClock
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
stamps = geo(snakemake.wildcards.series, model=BioClock.load(snakemake.input[0]))
write_table(stamps, snakemake.output[0], digits=4)
