"""Train BIO_CLOCK, and predict the samples that each fold holds out."""

from __main__ import snakemake
from circakit.tables.write import write_table
from circakit.timing.cohort import read_controls
from circakit.timing.training import train_and_test
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params, samples = snakemake.params, read_controls(snakemake.input)
model, predictions = train_and_test(samples, params.hidden, params.steps, params.seed)
made_by = {"rule": snakemake.rule, "seed": params.seed, "data": sorted(set(samples.study))}
model.save(snakemake.output.model, made_by)
write_table(predictions, snakemake.output.predictions)
