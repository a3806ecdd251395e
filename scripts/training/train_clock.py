"""Fit our clock, and measure it on studies left out."""

from __main__ import snakemake
from circakit.research.datasets.timed_samples import read_samples
from circakit.research.training.clock.selection import Trials, candidate_table, nested_predictions
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
trials = Trials(read_samples(snakemake.input.profiles))
chosen, model = trials.model()
studies = sorted(set(trials.samples.study))
model.save(
    snakemake.output.model,
    {"rule": snakemake.rule, "seed": None, "data": studies, "chosen": chosen},
)
perturbed = read_samples(snakemake.input.profiles, controls=False)
write_table(nested_predictions(trials, perturbed), snakemake.output.predictions)
write_table(candidate_table(trials), snakemake.output.candidates, digits=3)
