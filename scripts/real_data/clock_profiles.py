"""Write one data set's clock-gene profiles."""

from __main__ import snakemake
from circakit.research.datasets.clock_profiles import gather_profiles
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
write_table(gather_profiles(snakemake.wildcards.dataset), snakemake.output[0])
