"""Measure the detectors on designs and waveforms that ours was never trained on."""

from __main__ import snakemake
from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.unseen_designs import UNSEEN_DESIGNS, unseen_design_table
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.methods import BASELINES
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_parts
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params = snakemake.params
detectors = BASELINES | {OURS: RhythmDetector.load(snakemake.input.detector)}
tables = []
for design in UNSEEN_DESIGNS:
    rng = random_stream(params.seed, "unseen", design)
    tables.append(unseen_design_table(design, detectors, params.signals, rng))
write_parts(tables, snakemake.output[0], digits=4)
