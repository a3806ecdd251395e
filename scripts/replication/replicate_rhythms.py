"""Rank the genes of each study, and judge the ranking by the other studies."""

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.replication import (
    replication_table,
    score_genes,
    studies_needed,
)
from circakit.research.datasets.genes import gene_table
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params = snakemake.params
detector = RhythmDetector.load(snakemake.input.detector)
studies = {
    (dataset, tissue): score_genes(gene_table(dataset, tissue, params.genes), detector)
    for dataset, tissue in studies_needed(params.tissues, params.livers)
}
table = replication_table(studies, params.tissues, params.livers)
write_table(table, snakemake.output[0], digits=4)
