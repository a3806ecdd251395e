"""Draw BIO_CYCLE's training examples for one design."""

from __main__ import snakemake
from circakit.research.signals.sets import signal_sampler
from circakit.research.stored import save_record
from circakit.rhythms.biocycle.examples import make_biocycle_examples
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
wildcards, params = snakemake.wildcards, snakemake.params
draw = signal_sampler(wildcards.source, wildcards.design, params.seed, "training")
save_record(snakemake.output[0], make_biocycle_examples(draw, params.examples))
