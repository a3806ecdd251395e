"""Run `detect` on the liver studies with their times shuffled."""

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.replication import shuffled_table
from circakit.research.datasets.genes import gene_table
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params = snakemake.params
detector = RhythmDetector.load(snakemake.input.detector)
studies = {name: gene_table(name, "liver", params.genes) for name in params.livers}
table = shuffled_table(studies, detector, params.shuffles, random_stream(params.seed, "shuffles"))
write_table(table, snakemake.output[0], digits=3)
