"""Give real and planted conditions their verdicts, with each study left out."""

from pathlib import Path

from __main__ import snakemake
from circakit.research.benchmarks import clock_groups
from circakit.research.datasets.timed_samples import all_samples
from circakit.tables.write import write_table
from circakit.timing.shipped.model import ClockModel
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
output = snakemake.output
samples = all_samples(snakemake.input.profiles)
models = {
    study: ClockModel.load(Path(snakemake.input.left_out, study)) for study in set(samples.study)
}
trials = clock_groups.group_trials(samples, models)
write_table(clock_groups.condition_verdicts(trials), output.conditions, digits=3)
write_table(clock_groups.verdict_table(trials), output.verdicts)
write_table(clock_groups.planted_shift_table(trials), output.planted, digits=3)
