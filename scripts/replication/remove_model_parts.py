"""Turn off each part of the model in turn, on the studies that it was designed on."""

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.model_parts import design_data, model_parts_table
from circakit.research.benchmarks.rhythms.planted_changes import control_counts
from circakit.research.benchmarks.rhythms.replication import DESIGN_TISSUES, studies_needed
from circakit.research.datasets.genes import gene_table
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params = snakemake.params
tissues = [tissue for tissue in params.tissues if tissue in DESIGN_TISSUES]
tables = {key: gene_table(*key, params.genes) for key in studies_needed(tissues, params.livers)}
counts = control_counts("yang2016", 2 * params.row_step)
rng = random_stream(params.seed, "model parts")
data = design_data(tables, tissues, params.livers, counts, params.splits, params.rows, rng)
table = model_parts_table(data, RhythmDetector.load(snakemake.input.detector))
write_table(table, snakemake.output[0], digits=4)
