"""Compare the MLPs with two other learners on one test set."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.other_learners import gaussian_process, nearest_neighbours
from circakit.research.benchmarks.rhythms.synthetic import PAPER_MLPS, auc_contrast
from circakit.research.papers.biocycle.examples import make_examples
from circakit.research.papers.biocycle.model import mlp_inputs
from circakit.research.signals.sets import sampler
from circakit.research.signals.signals import Signals
from circakit.research.stored import load_fits, load_record
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
design, seed = snakemake.wildcards.design, snakemake.params.seed
training = make_examples(sampler("form", design, seed, "training"), snakemake.params.examples)
validation = make_examples(sampler("form", design, seed, "validation"), 4000)
signals = load_record(snakemake.input.signals, Signals)
inputs = mlp_inputs(signals.values, signals.times)
scores = {
    "knn": nearest_neighbours(training, validation, inputs),
    "gaussian_process": gaussian_process(training, inputs),
}
scores |= {name: fit.score for name, fit in load_fits([snakemake.input.mlps]).items()}
row = auc_contrast(
    signals.periodic, scores, PAPER_MLPS, random_stream(seed, "splits", f"form_{design}")
)
write_table(pd.DataFrame([{"dataset": f"form_{design}"} | row]), snakemake.output[0])
