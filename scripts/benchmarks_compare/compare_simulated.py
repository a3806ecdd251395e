"""Measure `compare` on simulated studies."""

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.simulated_changes import change_table
from circakit.rhythms.universal.detector import UniversalDetector
from circakit.stats.seeds import stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
detector, rng = UniversalDetector.load(snakemake.input[0]), stream(snakemake.params.seed, "changes")
write_table(change_table(detector, snakemake.params.features, rng), snakemake.output[0], digits=4)
