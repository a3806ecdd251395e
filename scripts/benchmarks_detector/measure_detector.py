"""Measure our detector on one test set."""

from pathlib import Path

from __main__ import snakemake
from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.accuracy import accuracy
from circakit.research.signals.sets import design_periods
from circakit.research.signals.signals import Signals
from circakit.research.stored import load_fits, load_record
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
name, signals = Path(snakemake.input.signals).stem, load_record(snakemake.input.signals, Signals)
periods = design_periods(snakemake.wildcards.design)
fits = load_fits([snakemake.input.baselines, snakemake.input.mlps])
fits[OURS] = RhythmDetector.load(snakemake.input.detector)(signals.values, signals.times, periods)
rows = accuracy(signals, fits, periods, random_stream(snakemake.params.seed, "splits", name))
rows.insert(0, "dataset", name)
write_table(rows, snakemake.output[0])
