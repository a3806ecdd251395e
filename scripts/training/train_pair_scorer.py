"""Train the scorer of pairs."""

import numpy as np

from __main__ import snakemake
from circakit.research.training.pair_scorer import train_scorer
from circakit.stats.seeds import random_stream
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
seed, steps = snakemake.params.seed, snakemake.params.steps
inputs, labels = (
    np.concatenate([np.load(path)[name] for path in snakemake.input])
    for name in ("inputs", "labels")
)
scorer = train_scorer(inputs, labels, steps, random_stream(seed, "pairs"))
data = f"{len(labels)} pairs of simulated cells"
scorer.save(
    snakemake.output[0], {"rule": snakemake.rule, "seed": seed, "data": data, "steps": steps}
)
