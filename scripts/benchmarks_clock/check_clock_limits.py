"""Test the clock's `ok` on studies and tissues left out, and its refusal of cohorts."""

from pathlib import Path

from __main__ import snakemake
from circakit.research.benchmarks.clock_limits import coverage_table, refusal_table
from circakit.research.datasets.timed_samples import all_samples, read_samples
from circakit.research.training.clock.knockouts import resting_states
from circakit.tables.write import write_table
from circakit.timing.shipped.model import ClockModel
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
files, output = snakemake.input, snakemake.output
mice, perturbed = read_samples(files.mice), read_samples(files.mice, controls=False)
people, baboons = all_samples(files.people), all_samples(files.baboons)
stops = resting_states(all_samples(files.mice).query("control"), perturbed)
without_study = {study: ClockModel.load(Path(files.left_out, study)) for study in set(mice.study)}
mouse = ClockModel.load(files.mouse)
write_table(coverage_table(mice, people, baboons, without_study, stops), output.coverage)
write_table(refusal_table(mice, perturbed, people, without_study, mouse), output.refusals)
