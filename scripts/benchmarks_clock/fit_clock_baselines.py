"""Run the simpler learners on every fold."""

from __main__ import snakemake
from circakit.research.datasets.timed_samples import read_samples
from circakit.research.papers.bioclock.baselines import baseline_predictions
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
samples = read_samples(snakemake.input.profiles)
write_table(baseline_predictions(samples, snakemake.params.seed), snakemake.output[0])
