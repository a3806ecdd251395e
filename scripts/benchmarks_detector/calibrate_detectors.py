"""Run every detector on noise, on one design."""

from __main__ import snakemake
from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.calibration import false_positives, lone_rhythm
from circakit.research.papers.biocycle.detector import paper_detectors
from circakit.research.signals.sets import design_times
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.methods import BASELINES
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
design, replicates, seed = (
    snakemake.wildcards.design,
    int(snakemake.wildcards.replicates),
    snakemake.params.seed,
)
ours = {OURS: RhythmDetector.load(snakemake.input.detector)}
detectors = BASELINES | ours | paper_detectors(snakemake.input, design, seed)
times, rng = design_times(design).repeat(replicates), random_stream(seed, "calibration", design)
tables = {
    "calibration": false_positives(times, detectors, snakemake.params.nulls, rng),
    "lone": lone_rhythm(times, detectors, rng),
}
for name, table in tables.items():
    table.insert(0, "design", f"{design}x{replicates}")
    write_table(table, snakemake.output[name])
