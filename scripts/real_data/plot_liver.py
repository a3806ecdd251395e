"""Draw the liver's results."""

from __main__ import snakemake
from circakit.plots.style import save
from circakit.research.benchmarks.rhythms.known_genes import known_genes
from circakit.research.datasets.load import load
from circakit.research.figures.clock_genes import clock_genes
from circakit.tables.write import stack_tables
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
(liver,) = load("zhang2014", "liver")
results, times = stack_tables(snakemake.input), liver.samples.time_h.to_numpy()
figure = clock_genes(results, known_genes(results), liver.values.to_numpy(), times)
save(figure, snakemake.output[0])
