"""Draw one test set."""

from __main__ import snakemake
from circakit.research.signals.sets import sampler
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
draw = sampler(
    snakemake.wildcards.source, snakemake.wildcards.design, snakemake.params.seed, "test"
)
draw(snakemake.params.signals).save(snakemake.output[0])
