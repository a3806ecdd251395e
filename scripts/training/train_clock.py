"""Fit our clock, and again without each study."""

from pathlib import Path

import pandas as pd

from __main__ import snakemake
from circakit.research.datasets.timed_samples import NEW_STUDY, all_samples, read_samples
from circakit.research.training.clock import held_out, selection
from circakit.research.training.clock.knockouts import resting_states
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
paths, output = snakemake.input.profiles, snakemake.output
every, perturbed = all_samples(paths), read_samples(paths, controls=False)
trials = selection.Trials(read_samples(paths), resting_states(every[every.control], perturbed))
trials.save(output.model, snakemake.rule)
trials.save(output.without_geo, snakemake.rule, *snakemake.params.geo_studies)
Path(output.left_out).mkdir()
for study in set(every.study):
    trials.save(Path(output.left_out, study), snakemake.rule, study)

added = trials.samples[trials.samples.dataset.isin(snakemake.params.added)]
parts = [held_out.nested_predictions(trials, perturbed)]
if len(added):
    parts.append(held_out.predictions(trials.model(*added.study)[1], added, NEW_STUDY))
write_table(pd.concat(parts), output.predictions)
write_table(selection.candidate_table(trials), output.candidates, digits=3)
