"""Run `detect --untimed`, and the usual practice, on real studies with planted rhythms."""

from __main__ import snakemake
from circakit.research.benchmarks.untimed import untimed_table
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.tables.write import write_table
from circakit.timing.shipped.model import ClockModel
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
files, params = snakemake.input, snakemake.params
clocks = {species: ClockModel.load(files[species]) for species in ("mouse", "human")}
table = untimed_table(clocks, RhythmDetector.load(files.detector), params.repeats, params.seed)
write_table(table, snakemake.output[0], digits=3)
