"""Run every detector on noise, and on a lone clear rhythm, at one design's times."""

from __main__ import snakemake
from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.calibration import calibration_table, lone_rhythm_table
from circakit.research.papers.biocycle.networks import paper_detectors
from circakit.research.signals.sets import design_times
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.methods import BASELINES
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
design = snakemake.wildcards.design
replicates = int(snakemake.wildcards.replicates)
seed = snakemake.params.seed
ours = {OURS: RhythmDetector.load(snakemake.input.detector)}
detectors = BASELINES | ours | paper_detectors(snakemake.input, design, seed)
times = design_times(design).repeat(replicates)
rng = random_stream(seed, "calibration", design)
tables = {
    "calibration": calibration_table(times, detectors, snakemake.params.nulls, rng),
    "lone": lone_rhythm_table(times, detectors, rng),
}
for name, table in tables.items():
    table.insert(0, "design", f"{design}x{replicates}")
    write_table(table, snakemake.output[name])
