"""Measure `compare` on simulated studies."""

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.simulated_changes import simulated_change_table
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
detector = RhythmDetector.load(snakemake.input[0])
rng = random_stream(snakemake.params.seed, "changes")
table = simulated_change_table(detector, snakemake.params.features, rng)
write_table(table, snakemake.output[0], digits=4)
