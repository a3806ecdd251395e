"""Tabulate BIO_CLOCK's error beside its baselines'."""

import pandas as pd

from __main__ import snakemake
from circakit.tables.write import stack_tables, write_table
from circakit.timing.benchmark import baseline_predictions, error_table, errors_by_study
from circakit.timing.cohort import read_controls
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
seed, samples = snakemake.params.seed, read_controls(snakemake.input.profiles)
ours = stack_tables([snakemake.input.predictions])
predictions = pd.concat([ours, baseline_predictions(samples, seed)], ignore_index=True)
write_table(error_table(predictions, seed), snakemake.output.error, digits=3)
write_table(errors_by_study(predictions).reset_index(), snakemake.output.by_study, digits=3)
