"""Draw one test set."""

from __main__ import snakemake
from circakit.research.signals.sets import sampler
from circakit.research.stored import save_record
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
draw = sampler(
    snakemake.wildcards.source, snakemake.wildcards.design, snakemake.params.seed, "test"
)
save_record(snakemake.output[0], draw(snakemake.params.signals))
