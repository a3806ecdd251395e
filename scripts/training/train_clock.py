"""Fit our clock on all the studies, and again without each, to predict its samples."""

from pathlib import Path

import pandas as pd

from __main__ import snakemake
from circakit.research.datasets.timed_samples import NEW_STUDY, all_samples, read_samples
from circakit.research.training.clock import held_out, selection
from circakit.research.training.clock.knockouts import resting_states
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
paths = snakemake.input.profiles
output = snakemake.output
samples = all_samples(paths)
perturbed = read_samples(paths, controls=False)
knockout_states = resting_states(samples[samples.control], perturbed)
trials = selection.ClockTrainer(read_samples(paths), knockout_states)

# The arguments after the rule's name are the studies to leave out.
trials.save(output.model, snakemake.rule)
trials.save(output.without_geo, snakemake.rule, *snakemake.params.geo_studies)
Path(output.left_out).mkdir()
for study in set(samples.study):
    trials.save(Path(output.left_out, study), snakemake.rule, study)

predictions = [held_out.nested_predictions(trials, perturbed)]
added = trials.samples[trials.samples.dataset.isin(snakemake.params.added)]
if len(added):
    _, model_without_added = trials.model(*added.study)
    predictions.append(held_out.predict_courses(model_without_added, added, NEW_STUDY))
write_table(pd.concat(predictions), output.predictions)
write_table(selection.candidate_table(trials), output.candidates, digits=3)
