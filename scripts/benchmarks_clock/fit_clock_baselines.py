"""Run the simpler learners on every fold."""

from __main__ import snakemake
from circakit.research.datasets.timed_samples import read_samples
from circakit.research.papers.bioclock.baselines import baseline_predictions
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
everything = read_samples(snakemake.input.profiles)
added = everything.dataset.isin(snakemake.params.added)
samples = everything[~added].reset_index(drop=True)
predictions = baseline_predictions(samples, everything[added], snakemake.params.seed)
write_table(predictions, snakemake.output[0])
