"""Predict, with BIO_CLOCK, the samples that each fold holds out."""

from __main__ import snakemake
from circakit.research.datasets.timed_samples import read_samples
from circakit.research.papers.bioclock.experiments import BioClockExperiments, best_architecture
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
hidden = best_architecture(stack_tables([snakemake.input.search]))
experiment = BioClockExperiments(hidden, snakemake.params.steps, snakemake.params.seed)
samples = read_samples(snakemake.input.profiles)
perturbed = read_samples(snakemake.input.profiles, controls=False)
write_table(experiment.held_out(samples, perturbed), snakemake.output[0])
