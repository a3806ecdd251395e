"""Train the model with which `network` scores pairs of cells."""

import numpy as np

from __main__ import snakemake
from circakit.research.training.pair_scorer import train_scorer
from circakit.stats.seeds import random_stream
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
seed, steps = snakemake.params.seed, snakemake.params.steps
inputs = np.concatenate([np.load(path)["inputs"] for path in snakemake.input])
labels = np.concatenate([np.load(path)["labels"] for path in snakemake.input])
scorer = train_scorer(inputs, labels, steps, random_stream(seed, "pairs"))
data = f"{len(labels)} pairs of simulated cells"
made_by = {"rule": snakemake.rule, "seed": seed, "data": data, "steps": steps}
scorer.save(snakemake.output[0], made_by)
