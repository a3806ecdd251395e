"""Compare the MLPs' AUCs with nearest neighbours' and a Gaussian process's, on one test set."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.other_learners import gaussian_process, nearest_neighbours
from circakit.research.benchmarks.rhythms.synthetic import PAPER_MLPS, compare_aucs
from circakit.research.signals.sets import signal_sampler
from circakit.research.stored import load_fits, load_record
from circakit.rhythms.biocycle.examples import make_biocycle_examples
from circakit.rhythms.biocycle.model import mlp_inputs
from circakit.rhythms.biocycle.signals import Signals
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
design = snakemake.wildcards.design
seed = snakemake.params.seed
training = make_biocycle_examples(
    signal_sampler("form", design, seed, "training"), snakemake.params.examples
)
validation = make_biocycle_examples(signal_sampler("form", design, seed, "validation"), 4000)
signals = load_record(snakemake.input.signals, Signals)
inputs = mlp_inputs(signals.values, signals.times)
scores = {
    "knn": nearest_neighbours(training, validation, inputs),
    "gaussian_process": gaussian_process(training, inputs),
}
scores |= {name: fit.score for name, fit in load_fits([snakemake.input.mlps]).items()}
dataset = f"form_{design}"
row = compare_aucs(signals.periodic, scores, PAPER_MLPS, random_stream(seed, "splits", dataset))
write_table(pd.DataFrame([{"dataset": dataset} | row]), snakemake.output[0])
