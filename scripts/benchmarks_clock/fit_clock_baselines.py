"""Predict the times of each fold's held-out samples with the simpler learners."""

from __main__ import snakemake
from circakit.research.datasets.timed_samples import read_samples
from circakit.research.papers.bioclock.baselines import baseline_predictions
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
controls = read_samples(snakemake.input.profiles)
is_added = controls.dataset.isin(snakemake.params.added)
original = controls[~is_added].reset_index(drop=True)
predictions = baseline_predictions(original, controls[is_added], snakemake.params.seed)
write_table(predictions, snakemake.output[0])
