"""Draw training examples for the neural network of `detect`."""

from __main__ import snakemake
from circakit.research.stored import save_record
from circakit.research.training.detector_examples import make_detector_examples
from circakit.stats.seeds import random_stream
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
rng = random_stream(snakemake.params.seed, "detector examples", snakemake.wildcards.half)
save_record(snakemake.output[0], make_detector_examples(snakemake.params.designs, rng))
