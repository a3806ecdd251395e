"""Simulate training examples for the learned method."""

import numpy as np

from __main__ import snakemake
from circakit.research.training.pair_examples import make_pair_examples
from circakit.stats.seeds import random_stream
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
rng = random_stream(snakemake.params.seed, "pair examples", snakemake.wildcards.half)
inputs, labels = make_pair_examples(snakemake.params.networks, rng)
np.savez(snakemake.output[0], inputs=inputs, labels=labels)
