"""Measure the MLPs and the baselines on one test set, for the paper's tables and figures."""

from pathlib import Path

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.curves import curve_table
from circakit.research.benchmarks.rhythms.synthetic import paper_measure_table
from circakit.research.signals.sets import design_periods
from circakit.research.signals.signals import Signals
from circakit.research.stored import load_fits, load_record
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
dataset = Path(snakemake.input.signals).stem
signals = load_record(snakemake.input.signals, Signals)
fits = load_fits([snakemake.input.baselines, snakemake.input.mlps])
rng = random_stream(snakemake.params.seed, "splits", dataset)
scores = paper_measure_table(signals, fits, design_periods(snakemake.wildcards.design), rng)
scores.insert(0, "dataset", dataset)
write_table(scores, snakemake.output.scores)
write_table(curve_table(signals, fits, rng).assign(dataset=dataset), snakemake.output.curves)
