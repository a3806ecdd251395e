"""Measure our detector beside the others, on one test set."""

from pathlib import Path

from __main__ import snakemake
from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.accuracy import accuracy_table
from circakit.research.signals.sets import design_periods
from circakit.research.stored import load_fits, load_record
from circakit.rhythms.biocycle.signals import Signals
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
dataset = Path(snakemake.input.signals).stem
signals = load_record(snakemake.input.signals, Signals)
periods = design_periods(snakemake.wildcards.design)
detector = RhythmDetector.load(snakemake.input.detector)
fits = load_fits([snakemake.input.baselines, snakemake.input.mlps])
fits[OURS] = detector(signals.values, signals.times, periods)
rng = random_stream(snakemake.params.seed, "splits", dataset)
table = accuracy_table(signals, fits, periods, rng)
table.insert(0, "dataset", dataset)
write_table(table, snakemake.output[0])
