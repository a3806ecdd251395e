"""Measure the detectors on one test set."""

from pathlib import Path

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.curves import curves
from circakit.research.benchmarks.rhythms.synthetic import compare
from circakit.research.signals.sets import design_periods
from circakit.research.signals.signals import Signals
from circakit.research.stored import load_fits, load_record
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
name, signals = Path(snakemake.input.signals).stem, load_record(snakemake.input.signals, Signals)
fits = load_fits([snakemake.input.baselines, snakemake.input.mlps])
rng = random_stream(snakemake.params.seed, "splits", name)
scores = compare(signals, fits, design_periods(snakemake.wildcards.design), rng)
scores.insert(0, "dataset", name)
write_table(scores, snakemake.output.scores)
write_table(curves(signals, fits, rng).assign(dataset=name), snakemake.output.curves)
