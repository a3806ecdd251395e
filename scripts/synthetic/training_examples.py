"""Draw BIO_CYCLE's training examples for one design."""

from __main__ import snakemake
from circakit.research.papers.biocycle.examples import make_examples
from circakit.research.signals.sets import sampler
from circakit.research.stored import save_record
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
wildcards, params = snakemake.wildcards, snakemake.params
draw = sampler(wildcards.source, wildcards.design, params.seed, "training")
save_record(snakemake.output[0], make_examples(draw, params.examples))
