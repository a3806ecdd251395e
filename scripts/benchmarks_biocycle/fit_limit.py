"""Compare the MLPs' AUCs on one test set with the best possible: the likelihood ratio's."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.synthetic import PAPER_MLPS, compare_aucs
from circakit.research.signals.likelihood_ratio import log_likelihood_ratio
from circakit.research.signals.sets import design_periods
from circakit.research.stored import load_fits, load_record
from circakit.rhythms.biocycle.signals import Signals
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
design = snakemake.wildcards.design
seed = snakemake.params.seed
signals = load_record(snakemake.input.signals, Signals)
rng = random_stream(seed, "limit", design)
log_ratios = log_likelihood_ratio(signals.values, signals.times, design_periods(design), rng)
scores = {"likelihood_ratio": log_ratios}
scores |= {name: fit.score for name, fit in load_fits([snakemake.input.mlps]).items()}
dataset = f"gauss_{design}"
row = compare_aucs(signals.periodic, scores, PAPER_MLPS, random_stream(seed, "splits", dataset))
write_table(pd.DataFrame([{"dataset": dataset} | row]), snakemake.output[0])
