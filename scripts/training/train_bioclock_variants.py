"""Run the BIO_CLOCK paper's experiments on tissues and on gene panels."""

from __main__ import snakemake
from circakit.research.datasets.timed_samples import read_samples
from circakit.research.papers.bioclock.experiments import BioClockExperiments, best_architecture
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
hidden = best_architecture(stack_tables([snakemake.input.search]))
experiment = BioClockExperiments(hidden, snakemake.params.steps, snakemake.params.seed)
samples = read_samples(snakemake.input.profiles)
write_table(experiment.across_tissues(samples), snakemake.output.tissues, digits=3)
write_table(experiment.smaller_panels(samples), snakemake.output.panels, digits=3)
