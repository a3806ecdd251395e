"""Run `pathways` and its rivals on the liver studies: shuffled, planted, and as they are."""

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.pathways import (
    agreement_table,
    calibration_table,
    reactome_sets,
)
from circakit.research.datasets.genes import gene_table
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params, output = snakemake.params, snakemake.output
detector = RhythmDetector.load(snakemake.input.detector)
studies = {name: gene_table(name, "liver", params.genes) for name in params.livers}
sets = reactome_sets()
rng = random_stream(params.seed, "pathways")
calibration = calibration_table(studies, sets, detector, params.shuffles, rng)
write_table(calibration, output.calibration, digits=3)
write_table(agreement_table(studies, sets, detector), output.agreement, digits=3)
