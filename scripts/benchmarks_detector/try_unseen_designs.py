"""Measure the detectors on unseen designs and waveforms."""

from __main__ import snakemake
from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.unseen_designs import DESIGNS, unseen_table
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.methods import BASELINES
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_parts
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
detectors = BASELINES | {OURS: RhythmDetector.load(snakemake.input.detector)}
seed, count = snakemake.params.seed, snakemake.params.signals
parts = (
    unseen_table(name, detectors, count, random_stream(seed, "unseen", name)) for name in DESIGNS
)
write_parts(parts, snakemake.output[0], digits=4)
