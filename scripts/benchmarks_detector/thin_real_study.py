"""Thin hughes2009 to a sample every 4 h, and count the rhythms that each detector recovers."""

from __main__ import snakemake
from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.real_series import control_series
from circakit.research.benchmarks.rhythms.thinning import thinning_table
from circakit.research.datasets.load import load
from circakit.research.papers.biocycle.networks import paper_detectors
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.methods import BASELINES
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
seed = snakemake.params.seed
series = control_series(load("hughes2009")[0])
values = series.values[:: snakemake.params.every]
ours = {OURS: RhythmDetector.load(snakemake.input.detector)}
detectors = BASELINES | ours | paper_detectors(snakemake.input, "44_4", seed)
table = thinning_table(values, series.times, detectors, random_stream(seed, "thinning"))
write_table(table, snakemake.output[0], digits=5)
