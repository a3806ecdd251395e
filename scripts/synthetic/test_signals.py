"""Draw one test set of synthetic signals."""

from __main__ import snakemake
from circakit.research.signals.sets import signal_sampler
from circakit.research.stored import save_record
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
wildcards, params = snakemake.wildcards, snakemake.params
draw = signal_sampler(wildcards.source, params.design, params.seed, "test")
save_record(snakemake.output[0], draw(params.signals))
