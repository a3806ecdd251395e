"""Count `compare`'s false positives with subjects, and with shared noise."""

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.null_designs import null_design_table
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
rng = random_stream(snakemake.params.seed, "null designs")
write_table(null_design_table(snakemake.params.features, rng), snakemake.output[0], digits=4)
