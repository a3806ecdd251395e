"""Rank the genes of each study, and judge the ranking by the other studies."""

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.replication import ranked, replication_table, studies_of
from circakit.research.datasets.genes import gene_table
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
detector, params = RhythmDetector.load(snakemake.input.detector), snakemake.params
studies = {
    key: ranked(gene_table(*key, params.genes), detector)
    for key in studies_of(params.tissues, params.livers)
}
write_table(
    replication_table(studies, params.tissues, params.livers), snakemake.output[0], digits=4
)
