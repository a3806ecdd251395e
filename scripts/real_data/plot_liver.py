"""Draw `detect`'s results on zhang2014's liver, with the known clock genes."""

from __main__ import snakemake
from circakit.plots.style import save
from circakit.research.benchmarks.rhythms.known_genes import known_gene_table
from circakit.research.datasets.load import load
from circakit.research.figures.clock_genes import clock_genes
from circakit.tables.write import stack_tables
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
(liver,) = load("zhang2014", "liver")
results = stack_tables(snakemake.input)
times = liver.samples.time_h.to_numpy()
figure = clock_genes(results, known_gene_table(results), liver.values.to_numpy(), times)
save(figure, snakemake.output[0])
